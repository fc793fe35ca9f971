#include "frontend/mxnet/locate.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "core/error.h"
#include "frontend/files/archive.h"
#include "frontend/files/in_context.h"
#include "frontend/mxnet/symbol.h"
#include "frontend/mxnet/variables.h"

namespace onnxferry::mxnet {
namespace {

namespace fs = std::filesystem;
using Kind = ModelFile::Kind;

constexpr int kMaxFolderDepth = 3;
constexpr int kMaxArchiveDepth = 3;

template <typename Predicate>
ModelFiles Those(const ModelFiles& files, const Predicate& wanted) {
  ModelFiles chosen;
  std::ranges::copy_if(files, std::back_inserter(chosen), wanted);
  return chosen;
}

ModelFiles OfKind(const ModelFiles& files, Kind kind) {
  return Those(files, [&](const ModelFile& file) { return file.kind() == kind; });
}

std::string Listed(const ModelFiles& files) {
  return absl::StrJoin(files, ",", [](std::string* text, const ModelFile& file) {
    absl::StrAppend(text, " ", file.path.string());
  });
}

// The name of a params file, taken apart: "net-0012.params" is epoch 12 of the series "net".
struct EpochName {
  fs::path series;
  int64_t epoch = -1;

  explicit EpochName(const ModelFile& file) {
    std::string stem = file.path.extension() == ".params" ? file.path.stem().string() : file.name();
    const size_t separator = stem.find_last_not_of("0123456789");
    if (separator != std::string::npos && separator + 1 < stem.size() &&
        std::string_view("-_.").find(stem[separator]) != std::string_view::npos &&
        absl::SimpleAtoi(stem.substr(separator + 1), &epoch)) {
      stem.resize(separator);
    }
    series = file.path.parent_path() / stem;
  }
};

// Whether the files are NAME-symbol.json and NAME-0012.params, or NAME.json and NAME.params.
bool NamedAsPair(const ModelFile& symbol, const ModelFile& params) {
  if (params.path.extension() != ".params") return false;
  const fs::path prefix = symbol.path.parent_path() / PrefixOf(symbol);
  // With NAME_2.params the number is part of another model's name, and no epoch.
  return params.path.parent_path() / params.path.stem() == prefix ||
         (EpochName(params).series == prefix && params.name().starts_with(PrefixOf(symbol) + "-"));
}

SourceGraph ReadGraph(const ModelFile& symbol) {
  const Bytes bytes = symbol.Read();
  return InContext(symbol.path.string(), [&] { return ParseSymbol(bytes.view); });
}

// Opens archives until a graph turns up. SageMaker puts a zip inside its tar.
ModelFiles WithArchivesOpened(ModelFiles files) {
  int64_t budget = 0;
  for (int depth = 0; depth < kMaxArchiveDepth && OfKind(files, Kind::kSymbol).empty(); ++depth) {
    const ModelFiles archives = OfKind(files, Kind::kArchive);
    std::erase_if(files, [](const ModelFile& file) { return file.kind() == Kind::kArchive; });
    if (depth == 0) {
      size_t packed_bytes = 0;
      for (const ModelFile& archive : archives) packed_bytes += archive.Read().view.size();
      budget = ExpansionLimit(packed_bytes);
    }
    for (const ModelFile& archive : archives) {
      std::ranges::move(MembersOf(archive, budget), std::back_inserter(files));
    }
  }
  return files;
}

// A folder's own graph comes before those of its subfolders.
ModelFiles FilesOfFolder(const fs::path& folder) {
  ModelFiles files = FilesIn(folder, 0);
  return OfKind(files, Kind::kSymbol).empty() ? FilesIn(folder, kMaxFolderDepth) : files;
}

ModelFile OnlyGraph(const fs::path& model, const ModelFiles& symbols) {
  Require(symbols.size() == 1, model.string(), ": found ", symbols.size(), " models; ",
          symbols[0].member ? "unpack the archive, and " : "", "name one:", Listed(symbols));
  return symbols[0];
}

// The graphs that `params` may belong to.
ModelFiles GraphsFor(const ModelFile& params, const ModelFiles& neighbours) {
  const ModelFiles symbols = OfKind(neighbours, Kind::kSymbol);
  ModelFiles paired = Those(symbols, [&](const ModelFile& s) { return NamedAsPair(s, params); });
  if (!paired.empty()) return paired;
  const Params arrays = params.ReadParams();
  return Those(symbols, [&](const ModelFile& symbol) { return Fits(arrays, ReadGraph(symbol)); });
}

// The weights that the graph may belong to: those that share its name, or else those that share
// its variables and no other graph's name.
ModelFiles WeightsFor(const Checkpoint& checkpoint) {
  ModelFiles paired = Those(checkpoint.neighbours, [&](const ModelFile& file) {
    return NamedAsPair(checkpoint.symbol, file);
  });
  if (!paired.empty()) return paired;

  const ModelFiles symbols = OfKind(checkpoint.neighbours, Kind::kSymbol);
  return Those(checkpoint.neighbours, [&](const ModelFile& file) {
    const auto claims = [&](const ModelFile& symbol) { return NamedAsPair(symbol, file); };
    if (std::ranges::any_of(symbols, claims)) return false;
    try {
      return Fits(file.ReadParams(), checkpoint.graph);
    } catch (const Error&) {
      // Damaged weights stay in the running, so that the user hears what is wrong with them.
      return file.path.extension() == ".params" || file.name() == "params";
    }
  });
}

void ChooseWeights(Checkpoint& checkpoint) {
  const ModelFiles candidates = WeightsFor(checkpoint);
  if (candidates.empty()) return;
  const ModelFile& last = *std::ranges::max_element(
      candidates, {}, [](const ModelFile& file) { return EpochName(file).epoch; });
  const auto is_epoch_of_series = [&](const ModelFile& file) {
    const EpochName name(file);
    return name.epoch >= 0 && name.series == EpochName(last).series;
  };
  if (candidates.size() > 1) {
    Require(
        std::ranges::all_of(candidates, is_epoch_of_series), checkpoint.symbol.path.string(),
        ": several files of weights fit this graph; choose one with --params:", Listed(candidates));
    checkpoint.notes.push_back(absl::StrCat("Took ", last.name(), ", the last of ",
                                            candidates.size(),
                                            " epochs. Choose another with --params."));
  } else if (!NamedAsPair(checkpoint.symbol, last)) {
    checkpoint.notes.push_back(absl::StrCat("Took the weights from ", last.name(),
                                            ", the only file beside the graph that fits it."));
  }
  checkpoint.params = last;
}

Checkpoint FromCollection(const fs::path& model, ModelFiles files) {
  files = WithArchivesOpened(std::move(files));
  const ModelFiles symbols = OfKind(files, Kind::kSymbol);
  if (symbols.empty()) RejectGraphless(model, files);
  return {.symbol = OnlyGraph(model, symbols), .neighbours = std::move(files)};
}

Checkpoint FromParams(const ModelFile& params) {
  ModelFiles neighbours = FilesIn(params.path.parent_path(), 0);
  const ModelFiles symbols = GraphsFor(params, neighbours);
  if (symbols.empty()) {
    ModelFiles related = Those(neighbours, [&](const ModelFile& file) {
      return file.name() == "hyperparams.json" ||
             (file.name().ends_with("symbol.json") && NamedAsPair(file, params));
    });
    related.push_back(params);
    RejectGraphless(params.path, related);
  }
  return {.symbol = OnlyGraph(params.path, symbols),
          .params = params,
          .neighbours = std::move(neighbours)};
}

Checkpoint FindGraph(const fs::path& model) {
  std::error_code unreadable;
  const fs::path by_prefix = model.string() + "-symbol.json";
  const bool is_prefix =
      !fs::is_regular_file(model, unreadable) && fs::exists(by_prefix, unreadable);
  if (!is_prefix && fs::is_directory(model, unreadable)) {
    return FromCollection(model, FilesOfFolder(model));
  }
  const ModelFile file = ModelFile::At(is_prefix ? by_prefix : model);
  if (file.kind() == Kind::kArchive) return FromCollection(model, {file});
  if (file.kind() == Kind::kParams) return FromParams(file);
  file.RequireKind(Kind::kSymbol);
  return {.symbol = file, .neighbours = FilesIn(file.path.parent_path(), 0)};
}

}  // namespace

std::string PrefixOf(const ModelFile& symbol) {
  constexpr std::string_view kSuffix = "-symbol";
  const std::string stem = symbol.path.stem().string();
  return stem.ends_with(kSuffix) ? stem.substr(0, stem.size() - kSuffix.size()) : stem;
}

Checkpoint Locate(const fs::path& model, const std::optional<fs::path>& params) {
  Checkpoint checkpoint = FindGraph(model);
  checkpoint.graph = ReadGraph(checkpoint.symbol);
  if (params) checkpoint.params = ModelFile::At(*params);
  if (!checkpoint.params) ChooseWeights(checkpoint);
  return checkpoint;
}

}  // namespace onnxferry::mxnet
