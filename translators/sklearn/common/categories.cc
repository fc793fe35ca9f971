#include "translators/sklearn/common/categories.h"

#include <algorithm>
#include <cmath>

#include "translators/sklearn/common/search.h"

namespace onnxferry::sklearn {
namespace {

constexpr std::string_view kHashTable = "ai.onnx.ml.LabelEncoder";

Value ByHashing(Value x, const Tensor& categories) {
  OnnxAttributes attributes = {{"values_int64s", AxisRange(0, categories.count())},
                               {"default_int64", categories.count()}};
  if (x.dtype() == kString) {
    attributes.emplace_back("keys_strings", categories.ToVector<std::string>());
  } else {
    attributes.emplace_back("keys_int64s", categories.ToVector<int64_t>());
  }
  return Emit(kHashTable, {x}, std::move(attributes), x.shape());
}

Value ByComparingWithAll(Value x, const Tensor& categories) {
  if (x.dtype() == kString) x.builder().RequireOpset(19, "comparing strings outside ai.onnx.ml");
  const Value matches = Unsqueeze(x, {-1}) == x.builder().Constant(categories.As(x.dtype()));
  Sizes after(matches.rank(), 0);
  after.back() = 1;
  return ArgMax(Pad(Cast(matches, kInt32), Sizes(matches.rank(), 0), after, 1), -1);
}

Value BySearching(Value x, const std::vector<double>& categories) {
  const int64_t unknown = std::ssize(categories);
  const auto is_nan = [](double number) { return std::isnan(number); };
  Ints order = AxisRange(0, unknown);
  std::erase_if(order, [&](int64_t i) { return is_nan(categories[i]); });
  std::ranges::sort(order, {}, [&](int64_t i) { return categories[i]; });
  std::vector<double> sorted;
  for (int64_t i : order) sorted.push_back(categories[i]);
  sorted.push_back(NAN);
  order.push_back(unknown);

  Builder& builder = x.builder();
  const Value column = Reshape(x, {x.count(), 1});
  const Value table = builder.Constant(Tensor::Of({1, std::ssize(sorted)}, sorted));
  const Value below = CountBelow(column, table);
  Value found = Where(LookUp(table, below) == column,
                      Gather(builder.Constant(Tensor::Vector(order)), below), unknown);
  if (const auto nan = std::ranges::find_if(categories, is_nan); nan != categories.end()) {
    found = Where(IsNaN(column), nan - categories.begin(), found);
  }
  return Reshape(found, x.shape());
}

}  // namespace

Value PositionIn(Value x, const Tensor& categories) {
  if ((x.dtype() == kString) != (categories.dtype() == kString)) {
    Reject("it was fitted on ", ToString(categories.dtype()), ", but the sample gives it ",
           ToString(x.dtype()));
  }
  if (IsFloat(x.dtype()) || IsFloat(categories.dtype())) {
    return BySearching(Cast(x, kFloat64), categories.ToVector<double>());
  }
  if (x.dtype() != kString) x = Cast(x, kInt64);
  return Runs(x.builder(), kHashTable, x.dtype()) ? ByHashing(x, categories)
                                                  : ByComparingWithAll(x, categories);
}

}  // namespace onnxferry::sklearn
