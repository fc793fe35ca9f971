// Finding missing values, and filling them in.

#include <cmath>

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/categories.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct MissingAttrs {
  Tensor number;  // What stands for a missing number, in the type that it is compared in.
  Tensor string;  // And for a missing string.
  Ints flagged;   // The columns that are told to be missing or not.
  void Read(AttrReader& read) { read("number", number)("string", string)("flagged", flagged); }

  Value Find(Value x) const {
    const Tensor& marker = x.dtype() == kString ? string : number;
    if (!marker.defined()) return Full(x.builder(), kBool, x.shape(), 0);
    if (x.dtype() == kString) return PositionIn(x, marker) == 0;
    x = Cast(x, marker.dtype());
    return std::isnan(marker.Item<double>()) ? IsNaN(x) : x == x.builder().Constant(marker);
  }
};

Value FlagMissing(Value x, const MissingAttrs& missing) {
  return missing.Find(ColumnsOf(x, missing.flagged));
}

struct FillAttrs {
  Ints kept;
  Tensors fills;  // In the result's type: a row for a matrix, or one element for each kept column.
  void Read(AttrReader& read) { read.Required("kept", kept).Numbered("fills", fills); }
};

Value Filled(Value x, const MissingAttrs& missing, const Tensor& fill) {
  return Where(missing.Find(x), x.builder().Constant(fill), Cast(x, fill.dtype()));
}

Value Impute(Value x, const MissingAttrs& missing, const FillAttrs& attrs) {
  const Value filled = Filled(ColumnsOf(x, attrs.kept), missing, attrs.fills.at(0));
  if (missing.flagged.empty()) return filled;
  return Concat({filled, Cast(FlagMissing(x, missing), filled.dtype())}, 1);
}

// For a result that holds both strings and numbers.
Values ImputeColumns(std::span<const Value> columns, const MissingAttrs& missing,
                     const FillAttrs& attrs) {
  const auto vector = [&](int64_t column) { return ColumnOf(AsMatrix(columns[column]), 0); };
  Values results;
  for (size_t i = 0; i < attrs.kept.size(); ++i) {
    results.push_back(Filled(vector(attrs.kept[i]), missing, attrs.fills.at(i)));
  }
  for (int64_t column : missing.flagged) results.push_back(missing.Find(vector(column)));
  return results;
}

constexpr Translator kImputation[] = {
    {"flag_missing", Bind<FlagMissing>},
    {"impute", Bind<Impute>},
    {"impute_columns", Bind<ImputeColumns>},
};

}  // namespace

std::span<const Translator> ImputationTranslators() { return kImputation; }

}  // namespace onnxferry::sklearn
