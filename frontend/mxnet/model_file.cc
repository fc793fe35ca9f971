#include "frontend/mxnet/model_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/error.h"
#include "core/file_watch.h"
#include "frontend/files/archive.h"
#include "frontend/files/in_context.h"
#include "frontend/files/json.h"

namespace onnxferry::mxnet {
namespace {

namespace fs = std::filesystem;
using Kind = ModelFile::Kind;

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view FromFirstWord(std::string_view text) {
  text = WithoutByteOrderMark(text);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool IsSymbol(std::string_view file) {
  return FromFirstWord(file).starts_with('{') && Contains(file, "\"nodes\"") &&
         Contains(file, "\"op\"");
}

Kind KindOf(std::string_view file) {
  if (IsParams(file)) return Kind::kParams;
  if (IsArchive(file)) return Kind::kArchive;
  return IsSymbol(file) ? Kind::kSymbol : Kind::kOther;
}

bool IsHidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const fs::path& part) {
    return part.string().starts_with('.') && part != "." && part != "..";
  });
}

// Recognises what people have in place of a model after a download went wrong.
std::optional<std::string> FailedDownload(std::string_view file) {
  if (file.empty()) return "the file is empty; copy or download it again";
  const std::string start = absl::AsciiStrToLower(std::string(FromFirstWord(file).substr(0, 64)));
  if (start.starts_with("version ") && Contains(start, "git-lfs")) {
    return "this is a Git LFS pointer, not the file itself; run `git lfs pull` in its repository";
  }
  if (start.starts_with("<!doctype html") || start.starts_with("<html") ||
      start.starts_with("<?xml")) {
    return "this is a saved web page, not a model; download the file again from its raw or direct "
           "link";
  }
  return std::nullopt;
}

std::optional<std::string> OtherFormat(std::string_view file) {
  if (file.starts_with("\xFF\xFE") || file.starts_with("\xFE\xFF")) {
    return "this is UTF-16 text, which MXNet does not read either; save it as UTF-8";
  }
  if (file.size() > 1 && file[0] == '\x80' && file[1] >= 2 && file[1] <= 5) {
    return "this is a Python pickle, not an MXNet file; if it holds an estimator that you trust, "
           "end its name in .pkl or .joblib, since no other file is ever unpickled";
  }
  return std::nullopt;
}

bool IsTorchModel(const ModelFile& file) {
  if (file.name() == "data.pkl") return true;
  return file.name() == "MANIFEST.json" && (Contains(file.Read().view, "\"serializedFile\"") ||
                                            Contains(file.Read().view, "\"archiverVersion\""));
}

std::string WhyWeightsAlone(const Params& params, const ModelFiles& files) {
  const auto is_named = [](const ModelFile& file) { return file.name() == "hyperparams.json"; };
  if (std::ranges::any_of(files, is_named)) {
    return "this looks like SageMaker's semantic segmentation, which saves weights and no graph; "
           "build the network that hyperparams.json names in GluonCV, load these weights, and save "
           "it with net.export()";
  }
  if (const std::optional<std::string> advice = GluonWeightsAdvice(params)) return *advice;
  if (params.contains("s") && params.contains("v")) {
    return "this looks like SageMaker's PCA, which saves arrays and no graph; the components are "
           "the columns of v, so the model is (x - mean) @ v";
  }
  if (params.contains("arr_0")) {
    return "these are unnamed arrays with no graph, as SageMaker's k-means saves them; there the "
           "first array holds the centres, and the prediction is the nearest one";
  }
  return "these are weights with no graph; put the model's -symbol.json file beside them, or name "
         "that file and pass these with --params";
}

ModelFiles Sorted(ModelFiles files) {
  std::ranges::stable_sort(files, {}, &ModelFile::path);
  return files;
}

}  // namespace

Kind ModelFile::kind() const {
  try {
    // With a watch of its own, so that a log that grows beside the model fails nothing.
    Kind found = Kind::kOther;
    WatchingFiles([&] { found = KindOf(Read().view); });
    return found;
  } catch (const Error&) {
    return Kind::kOther;
  }
}

void ModelFile::RequireKind(Kind wanted) const {
  if (kind() == wanted) return;
  const Bytes bytes = Read();
  std::optional<std::string> reason = FailedDownload(bytes.view);
  if (!reason) reason = OtherFormat(bytes.view);
  Reject(
      path.string(), ": ",
      reason.value_or(wanted == Kind::kParams
                          ? "not a file of MXNet weights; expected the .params file of a checkpoint"
                          : "not an MXNet model; expected a symbol JSON file, a params file, a "
                            "folder or an archive"));
}

Params ModelFile::ReadParams() const {
  RequireKind(Kind::kParams);
  const Bytes bytes = Read();
  return InContext(path.string(), [&] { return ParseParams(bytes); });
}

ModelFiles FilesIn(const fs::path& folder, int depth) {
  ModelFiles files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder.empty() ? "." : folder,
                                         fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    const bool hidden = IsHidden(entry->path().filename());
    if (hidden || entry.depth() >= depth) entry.disable_recursion_pending();
    std::error_code unreadable;
    if (hidden || !entry->is_regular_file(unreadable)) continue;
    files.push_back(
        ModelFile::At(folder.empty() ? entry->path().lexically_normal() : entry->path()));
  }
  return Sorted(std::move(files));
}

ModelFiles MembersOf(const ModelFile& archive, int64_t& budget) {
  const Bytes bytes = archive.Read();
  ModelFiles files;
  for (const ArchiveMember& member :
       InContext(archive.path.string(), [&] { return Unpack(bytes, budget); })) {
    const fs::path relative = fs::path(member.name).lexically_normal().relative_path();
    if (!IsHidden(relative))
      files.push_back({archive.path / relative, archive.on_disk, member.bytes});
  }
  return Sorted(std::move(files));
}

std::optional<std::string> GluonWeightsAdvice(const Params& params) {
  const auto is_attribute_path = [](const auto& array) {
    return array.first == "weight" || array.first.ends_with(".weight");
  };
  if (std::ranges::none_of(params, is_attribute_path)) return std::nullopt;
  return "these weights are named as Gluon's save_parameters names them, and that saves no graph; "
         "build the network in Python, load them, call net.hybridize(), run it once, and save it "
         "with net.export()";
}

void RejectGraphless(const fs::path& model, const ModelFiles& files) {
  Require(std::ranges::none_of(files, IsTorchModel), model.string(),
          ": this is a TorchServe or PyTorch archive, not an MXNet model; export it with "
          "torch.onnx.export");
  for (const ModelFile& file : files) {
    // A graph that is cut short, or that a failed download has replaced.
    if (file.name().ends_with("symbol.json")) file.RequireKind(Kind::kSymbol);
  }
  for (const ModelFile& file : files) {
    if (file.kind() == Kind::kParams) {
      Reject(file.path.string(), ": ", WhyWeightsAlone(file.ReadParams(), files));
    }
  }
  if (files.size() == 1) files[0].RequireKind(Kind::kSymbol);
  Reject(model.string(), ": found no MXNet graph among ", files.size(),
         " files; a checkpoint is NAME-symbol.json with NAME-0000.params");
}

}  // namespace onnxferry::mxnet
