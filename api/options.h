#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "api/boundary.h"
#include "core/bytes.h"
#include "core/onnx_model.h"
#include "frontend/source_model.h"
#include "runtime_check/reference.h"
#include "translators/translator.h"

namespace onnxferry {

// The content of a model's files.
struct SavedModel {
  Bytes graph;
  std::optional<Bytes> weights;
};

// A saved model (its graph file, its weights, their common prefix, a folder or an archive), the
// same in memory, or one that the caller has built.
using Model = std::variant<std::filesystem::path, SavedModel, SourceModel>;

struct InputSpec {
  std::string name;
  std::optional<Dims> dims;  // {"N", 3, 224, 224}
  std::optional<DType> dtype;
};

// Reads "data=N,3,H,W", "data=1x3x224x224:uint8", "data=(1, 3, 224, 224)" or "data=:int64". The
// name may be left out for a model of one input. Throws Error.
InputSpec ParseInputSpec(std::string_view text);

// An operator that the caller supplies. It takes the place of a built-in one of the same name,
// unless the model has Custom nodes whose `op_type` is that name.
struct CustomOperator {
  std::string op;
  Translators::Function translate;
  std::function<Tensors(const ReferenceCall&)> reference;
  Agreement agreement = Agreement::kSummed;
  // Where nodes of the operator differ in it. Overrides `agreement`.
  Agreement (*agreement_for)(const SourceGraph&, const SourceNode&) = nullptr;
};

// An ONNX model as another runtime takes it.
struct StoredOnnx {
  std::string_view bytes;
  std::filesystem::path folder;                     // Of its external data.
  std::map<std::string, std::string_view> unsaved;  // External data that is in no folder yet.
};

// Another implementation of ONNX. It throws Error where a model fails to load or to run, and an
// unsupported one where the fault is its own. `threads` is Options::threads.
using RuntimeSession = std::function<Tensors(const NamedTensors& inputs)>;
using Runtime = std::function<RuntimeSession(const StoredOnnx& model, int threads)>;

// Inputs that the model itself does not take.
struct RejectedSample {
  std::string fault;  // What is wrong with them: `NaN in "age"`.
  NamedTensors inputs;
};

struct Options {
  // Which model.
  std::optional<std::filesystem::path> params;  // The weights, if not those beside the graph.
  std::vector<InputSpec> inputs;
  Strings outputs;             // Layers to take instead of the model's own outputs.
  Strings ignored_attributes;  // Attributes that the caller knows to have no effect on results.
  std::optional<DType> dtype;  // float32 widens every tensor; float16 is mixed precision.
  // Rounds a quantised layer to 8 bits before its residual sum too, so that runtimes can run both
  // on integers. The report says how far that moves each output.
  bool fast_int8 = false;
  std::vector<CustomOperator> operators;

  // Which file.
  std::optional<int> opset;  // By default 17, or the oldest after it that the model needs.
  bool use_ml_domain = true;
  bool external_data = false;  // Puts the weights in a second file, as is always done past 2 GB.
  Boundary boundary;
  std::vector<std::filesystem::path> protected_files;  // Like the model's own, never replaced.

  // Which check.
  bool check = true;
  // The caller's own inputs. The first also gives the rank of each input that `inputs` leaves open,
  // and the type, unless it has other floats than the weights. An array needs no name for a model
  // of one input.
  std::vector<NamedTensors> samples;
  Tensors pictures;  // More samples, as uint8[height, width, 3] in RGB, for a model of one image.
  NamedTensors expected;  // Outputs that the source framework gave for the only sample.
  std::vector<RejectedSample> rejected;  // The report says what the file does with these.
  // Runs a file that the evaluator cannot. With `check_in_runtime`, it runs every file as well.
  Runtime runtime;
  bool check_in_runtime = false;
  bool draw_samples = true;  // Whether to check on random inputs too.
  uint64_t seed = 0;         // Of those inputs. It has no bearing on the file.
  // The most that one call uses. 0 leaves it to OMP_NUM_THREADS, or else all cores.
  int threads = 0;
  // Called now and then with the share of the check that is done, and with 1 before a file gets its
  // name. Returning false cancels.
  std::function<bool(double)> progress;
};

// Adds an NPZ or NPY file to the samples, or a JPEG or PNG file to the pictures, and protects it.
// Throws Error.
void AddSampleFile(const std::filesystem::path& path, Options& options);

}  // namespace onnxferry
