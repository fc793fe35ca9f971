// Encoders of categories. Each column has a table with an entry for each category, and a last one
// for all unknown values. Where those are an error that entry is missing, so the look-up fails.

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/categories.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct CodeAttrs {
  Tensors categories;
  Tensors codes;
  void Read(AttrReader& read) { read.Numbered("categories", categories).Numbered("codes", codes); }
};

Value Encode(std::span<const Value> columns, const CodeAttrs& attrs) {
  Values parts;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Value codes = columns[i].builder().Constant(attrs.codes.at(i));
    parts.push_back(GatherND(codes, PositionIn(AsMatrix(columns[i]), attrs.categories.at(i))));
  }
  return Concat(parts, -1);
}

struct OneHotAttrs {
  Ints widths;
  void Read(AttrReader& read) { read.Required("widths", widths); }
};

// A code is the place of the 1, or -1 for a row of zeros.
Value OneHot(std::span<const Value> columns, const CodeAttrs& attrs, const OneHotAttrs& blocks,
             const ResultAttrs& result) {
  // Copying ready rows is the fastest, but their table grows with the square of the width.
  constexpr int64_t kWidestTable = 32;
  Values parts;
  for (size_t i = 0; i < columns.size(); ++i) {
    const int64_t width = blocks.widths.at(i);
    if (width == 0) continue;
    Builder& builder = columns[i].builder();
    const Value positions = PositionIn(AsMatrix(columns[i]), attrs.categories.at(i));
    const Ints codes = attrs.codes.at(i).ToVector<int64_t>();
    if (width > kWidestTable) {
      const Value places = Gather(builder.Constant(Tensor::Vector(codes)), positions);
      parts.push_back(Cast(places == Iota(builder, width), result.dtype));
      continue;
    }
    Ints rows(codes.size() * width);
    for (size_t row = 0; row < codes.size(); ++row) {
      if (codes[row] >= 0) rows.at(row * width + codes[row]) = 1;
    }
    const Tensor table = Tensor::Of({std::ssize(codes), width}, rows).As(result.dtype);
    parts.push_back(GatherND(builder.Constant(table), positions));
  }
  if (parts.empty()) Refuse("it gives no columns");
  return Concat(parts, 1);
}

constexpr Translator kEncoding[] = {{"encode", Bind<Encode>}, {"one_hot", Bind<OneHot>}};

}  // namespace

std::span<const Translator> EncodingTranslators() { return kEncoding; }

}  // namespace onnxferry::sklearn
