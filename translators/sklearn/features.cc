// Transformers that make new columns out of numbers.

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/search.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct KeptAttrs {
  Tensor kept;  // The columns that are kept, if not all.
  void Read(AttrReader& read) { read("kept", kept); }

  // From [N, F, K], or from a matrix.
  Value Columns(Value x, DType dtype) const {
    x = Reshape(Cast(x, dtype), {x.size(0), Product(x.sizes(1))});
    return kept.defined() ? ColumnsOf(x, kept.ToVector<int64_t>()) : x;
  }
};

struct BinAttrs {
  Tensor edges;  // [features, K]: the inner ones, and then NaN.
  bool one_hot = false;
  void Read(AttrReader& read) { read.Required("edges", edges)("one_hot", one_hot); }
};

Value Discretize(Value input, const BinAttrs& attrs, const KeptAttrs& kept,
                 const ResultAttrs& result) {
  const Value x = Cast(Cast(input, result.dtype), kFloat64);
  const Value bins = CountAtMost(x, Like(x, attrs.edges));
  if (!attrs.one_hot) return kept.Columns(bins, result.dtype);
  return kept.Columns(Unsqueeze(bins, {2}) == Iota(x.builder(), attrs.edges.size(1) + 1),
                      result.dtype);
}

struct MonomialAttrs {
  Tensor factors;  // [degree, outputs]: the columns to multiply, with one of ones after the last.
  void Read(AttrReader& read) { read.Required("factors", factors); }
};

Value Monomials(Value input, const MonomialAttrs& attrs, const ResultAttrs& result) {
  Builder& builder = input.builder();
  const Value x = Pad(Cast(input, result.dtype), {0, 0}, {0, 1}, 1);
  Value product;
  for (int64_t i = 0; i < attrs.factors.size(0); ++i) {
    const Value factor = Gather(x, Gather(builder.Constant(attrs.factors), builder.Scalar(i)), 1);
    product = i == 0 ? factor : product * factor;
  }
  return product;
}

// Each feature's splines are polynomials between its edges.
struct SplineAttrs {
  Tensor edges;    // [features, pieces - 1]
  Tensor origins;  // [features, pieces]
  Tensors powers;  // For each power from the highest down: [features, pieces, splines]
  Tensor periods;  // [features], if the splines repeat from the first edge on.
  void Read(AttrReader& read) {
    read.Required("edges", edges).Required("origins", origins).Numbered("powers", powers);
    read("periods", periods);
  }
};

Value Splines(Value input, const SplineAttrs& attrs, const KeptAttrs& kept,
              const ResultAttrs& result) {
  Value x = Cast(input, kFloat64);
  const Value edges = Like(x, attrs.edges);
  if (attrs.periods.defined()) {
    const Value start = ColumnOf(edges, 0);
    const Value period = Like(x, attrs.periods);
    const Value rest = Fmod(x - start, period);
    x = start + Where(rest < 0, rest + period, rest);
  }
  const Value piece = CountAtMost(x, edges);
  const Value offset = Unsqueeze(x - LookUp(Like(x, attrs.origins), piece), {2});
  Value sum;
  for (const Tensor& coefficients : attrs.powers) {
    const Value term = LookUp(Like(x, coefficients), piece);
    sum = sum.defined() ? sum * offset + term : term;
  }
  return kept.Columns(Where(Unsqueeze(IsNaN(x), {2}), 0, sum), result.dtype);
}

constexpr Translator kFeatures[] = {
    {"discretize", Bind<Discretize>},
    {"monomials", Bind<Monomials>},
    {"splines", Bind<Splines>},
};

}  // namespace

std::span<const Translator> FeaturesTranslators() { return kFeatures; }

}  // namespace onnxferry::sklearn
