#pragma once

// Every forward operator of MXNet 1.9.1 and 2.0.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace onnxferry::mxnet {

struct CatalogueRow {
  std::string name;
  std::vector<std::string> aliases;
  std::string family;
  std::string since;               // "1.x", "2.0", or "unreleased" if no wheel has it.
  std::string scope;               // "inference", or the kind of use that keeps it out of ONNX.
  bool in_mxnet_exporter = false;  // Whether MXNet's own exporter translates it.
};

std::span<const CatalogueRow> Catalogue();

// The row of a canonical name or an alias, or null.
const CatalogueRow* FindOperator(std::string_view name);

// Why the operator is not exported, should it have no translator: "only for training".
std::string WhyLeftOut(const CatalogueRow& row);

}  // namespace onnxferry::mxnet
