// How tables are put together.

#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct MatrixAttrs {
  DType dtype = kFloat64;
  void Read(AttrReader& read) { read.Required("dtype", dtype); }
};

// Each block is one column, or a matrix of them.
Value Matrix(std::span<const Value> blocks, const MatrixAttrs& attrs) {
  Values parts;
  for (Value block : blocks) {
    parts.push_back(Cast(block.rank() == 1 ? Unsqueeze(block, {1}) : block, attrs.dtype));
  }
  return Concat(parts, 1);
}

constexpr Translator kColumns[] = {{"matrix", Bind<Matrix>}};

}  // namespace

std::span<const Translator> ColumnsTranslators() { return kColumns; }

}  // namespace onnxferry::sklearn
