// How tables are taken apart and put together.

#include "translators/sklearn/common/arrays.h"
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
    parts.push_back(Cast(AsMatrix(block), attrs.dtype));
  }
  return Concat(parts, 1);
}

struct CutAttrs {
  Ints index;
  DType dtype = kFloat64;
  void Read(AttrReader& read) { read.Required("index", index).Required("dtype", dtype); }
};

Value Columns(Value block, const CutAttrs& attrs) {
  const Value matrix = AsMatrix(block);
  const Tensor index = Tensor::Of({std::ssize(attrs.index)}, attrs.index);
  return Cast(Gather(matrix, block.builder().Constant(index), 1), attrs.dtype);
}

Value Column(Value block, const CutAttrs& attrs) {
  if (block.rank() == 1) return Cast(block, attrs.dtype);
  return Cast(Gather(block, block.builder().Scalar(attrs.index.at(0)), 1), attrs.dtype);
}

Values Same(std::span<const Value> blocks) { return {blocks.begin(), blocks.end()}; }

// The subgraph takes the first inputs. The others are there for the live estimator, in the check.
Values Combine(std::span<const Value> inputs, const SourceNode& node, Translation& translation) {
  return translation.Inline(node.subgraphs.at(0), inputs);
}

constexpr Translator kColumns[] = {
    {"matrix", Bind<Matrix>}, {"columns", Bind<Columns>}, {"column", Bind<Column>},
    {"same", Bind<Same>},     {"combine", Bind<Combine>},
};

}  // namespace

std::span<const Translator> ColumnsTranslators() { return kColumns; }

}  // namespace onnxferry::sklearn
