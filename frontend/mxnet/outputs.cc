#include "frontend/mxnet/outputs.h"

#include <map>

#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

using Names = std::vector<std::string>;

constexpr int64_t kMaxOutputs = 100'000;

// The outputs of an operator that names them itself. Empty for one that numbers them.
Names OwnNames(const SourceNode& node) {
  static const std::map<std::string_view, Names> fixed = {
      {"make_loss", {"loss"}},
      {"_contrib_calibrate_entropy", {"threshold", "divergence"}},
      {"_contrib_hawkesll", {"output", "out_state"}},
      {"_contrib_MultiBoxTarget", {"loc_target", "loc_mask", "cls_target"}},
      {"_contrib_quantize_asym", {"output", "scale", "shift"}},
      {"_contrib_sldwin_atten_context", {"context_vec"}},
      {"_contrib_sldwin_atten_mask_like", {"mask"}},
      {"_contrib_sldwin_atten_score", {"score"}},
      {"_npi_concatenate", {"out"}},
      {"_npi_dstack", {"out"}},
      {"_npi_hstack", {"out"}},
      {"_npi_matmul", {"out"}},
      {"_npi_std", {"std"}},
      {"_npi_var", {"var"}},
  };
  const std::string& op = node.op;
  if (const auto found = fixed.find(op); found != fixed.end()) return found->second;

  const auto is_set = [&](std::string_view flag) { return AttributeOr(node, flag, false); };
  if (IsAnyOf(op, {"RNN", "_contrib_quantized_rnn"})) {
    if (!is_set("state_outputs")) return {"output"};
    if (AttributeOr<std::string>(node, "mode", "") != "lstm") return {"output", "state_output"};
    return {"output", "state_output", "statecell_output"};
  }
  if (op.find("_quantized_") != std::string::npos ||
      (op.starts_with("_sg_") && is_set("quantized"))) {
    if (is_set("enable_float_output")) return {"output"};
    return {"output", "min_output", "max_output"};
  }
  if (is_set("output_mean_var")) return {"output", "mean", IsBatchNorm(node) ? "var" : "std"};
  if (is_set("output_score")) return {"output", "score"};
  return {};
}

int64_t NumberedOutputCount(const SourceNode& node) {
  const std::string& op = node.op;
  const auto is_set = [&](std::string_view flag) { return AttributeOr(node, flag, false); };
  if (op.find("_atleast_") != std::string::npos) return std::ssize(node.inputs);
  if (IsAnyOf(op, {"_split_v2", "_npi_hsplit", "_npi_dsplit"})) {
    const auto sections = AttributeOr<int64_t>(node, "sections", 0);
    return sections > 0 ? sections : std::ssize(AttributeOr(node, "indices", Ints()));
  }
  if (node.attributes.contains("num_outputs")) return AttributeOr<int64_t>(node, "num_outputs", 1);
  if (op == "topk") return AttributeOr<std::string>(node, "ret_typ", "") == "both" ? 2 : 1;
  if (op == "_npi_average") return 1 + is_set("returned");
  if (op == "_npi_unique") {
    return 1 + is_set("return_index") + is_set("return_inverse") + is_set("return_counts");
  }
  if (op.starts_with("_sample_")) return 1 + is_set("get_prob");
  if (IsAnyOf(op, {"_contrib_quantize", "_contrib_quantize_v2", "_contrib_requantize"})) return 3;
  if (IsAnyOf(op, {"moments", "_histogram", "_contrib_bipartite_matching", "_contrib_box_encode",
                   "_linalg_slogdet", "_npi_tril_indices"})) {
    return 2;
  }
  return 1;
}

// These number even a lone output, mostly because they have hidden ones.
bool NumbersItsOnlyOutput(const SourceNode& node) {
  if (node.op == "topk") return AttributeOr<std::string>(node, "ret_typ", "") == "value";
  return IsAnyOf(node.op,
                 {"SliceChannel", "sort", "CTCLoss", "_contrib_box_nms", "_linalg_det", "_npi_norm",
                  "_npi_average", "_npi_exponential", "_npi_gumbel", "_npi_logistic", "_npi_normal",
                  "_npi_normal_n", "_npi_pareto", "_npi_rayleigh", "_npi_weibull"});
}

}  // namespace

int VisibleOutputCount(const SourceNode& node) {
  const Names names = OwnNames(node);
  if (!names.empty()) return std::ssize(names);
  const int64_t count = NumberedOutputCount(node);
  Require(count <= kMaxOutputs, count, " outputs are past the limit of ", kMaxOutputs,
          " for one node");
  return std::max<int64_t>(count, 1);
}

std::string OutputName(const SourceNode& node, int output) {
  if (!node.is_operator()) return node.name;
  const std::string prefix = node.name.empty() ? "" : node.name + "_";
  const Names names = OwnNames(node);
  if (output < std::ssize(names)) return prefix + names[output];
  const bool numbered = output > 0 || VisibleOutputCount(node) > 1 || NumbersItsOnlyOutput(node);
  return numbered ? absl::StrCat(prefix, "output", output) : prefix + "output";
}

}  // namespace onnxferry::mxnet
