// A params file of any format, by itself and as the weights of a small network.

#include "frontend/mxnet/params.h"
#include "tests/fuzz/harness.h"

namespace {

constexpr std::string_view kSymbol = R"json({"heads": [[4, 0]], "nodes": [
  {"op": "null", "name": "data", "inputs": []},
  {"op": "null", "name": "dense", "inputs": []},
  {"op": "FullyConnected", "name": "fc", "attrs": {"num_hidden": "3", "no_bias": "True"},
   "inputs": [[0, 0], [1, 0]]},
  {"op": "null", "name": "rows", "inputs": []},
  {"op": "dot", "name": "product", "inputs": [[2, 0], [3, 0]]}]})json";

}  // namespace

void onnxferry::fuzz::Try(std::string_view input) {
  const Bytes file = ExactCopy(input);
  const mxnet::Params params = mxnet::ParseParams(file);
  ExpectOrderly(TryConvert(SavedModel{{kSymbol}, file}, FuzzOptions()).report.status);
  for (const auto& [name, array] : params) array.Load().Clone();
}
