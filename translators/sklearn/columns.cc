// How tables are taken apart and put together.

#include "translators/sklearn/common/arrays.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

// Each block is one column, or a matrix of them.
Value Matrix(std::span<const Value> blocks, const ResultAttrs& result) {
  Values parts;
  for (Value block : blocks) parts.push_back(Cast(AsMatrix(block), result.dtype));
  return Concat(parts, 1);
}

struct IndexAttrs {
  Ints index;
  void Read(AttrReader& read) { read.Required("index", index); }
};

Value Columns(Value block, const IndexAttrs& attrs, const ResultAttrs& result) {
  return Cast(ColumnsOf(AsMatrix(block), attrs.index), result.dtype);
}

Value Column(Value block, const IndexAttrs& attrs, const ResultAttrs& result) {
  return Cast(block.rank() == 1 ? block : ColumnOf(block, attrs.index.at(0)), result.dtype);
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
