// Operators that give the same elements another shape or order.

#include "frontend/mxnet/attrs/reshaping.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

int64_t Quotient(int64_t whole, int64_t part) {
  Require(part > 0, "a size cannot be inferred beside a size of ", part);
  return whole / part;
}

// Replaces the entry that equals `blank` with what makes `count` elements.
Shape Inferring(Shape shape, int64_t blank, int64_t count) {
  const auto inferred = std::ranges::find(shape, blank);
  if (inferred == shape.end()) return shape;
  *inferred = 1;
  *inferred = Quotient(count, NumElements(shape));
  return shape;
}

Shape ApplyCodes(std::deque<int64_t> codes, std::deque<int64_t> sizes,
                 const ReshapeCodes& meaning) {
  auto pop = [](std::deque<int64_t>& queue) {
    Require(!queue.empty(), "the shape's codes do not fit the input");
    const int64_t first = queue.front();
    queue.pop_front();
    return first;
  };
  Shape shape;
  while (!codes.empty()) {
    const int64_t code = pop(codes);
    if (code == meaning.keep) {
      shape.push_back(pop(sizes));
    } else if (code == meaning.keep_rest) {
      while (!sizes.empty()) shape.push_back(pop(sizes));
    } else if (code == meaning.merge) {
      shape.push_back(pop(sizes) * pop(sizes));
    } else if (code == meaning.split) {
      const Shape parts = Inferring({pop(codes), pop(codes)}, -1, pop(sizes));
      shape.insert(shape.end(), parts.begin(), parts.end());
    } else {
      if (code != meaning.drop) shape.push_back(code);
      if (!sizes.empty()) sizes.pop_front();
    }
  }
  return shape;
}

Tensor ReshapeByCodes(const Tensor& x, const Ints& listed, bool reverse,
                      const ReshapeCodes& meaning) {
  std::deque<int64_t> codes(listed.begin(), listed.end());
  std::deque<int64_t> sizes(x.shape().begin(), x.shape().end());
  if (reverse) {
    std::ranges::reverse(codes);
    std::ranges::reverse(sizes);
  }
  Shape shape = ApplyCodes(codes, sizes, meaning);
  if (reverse) std::ranges::reverse(shape);
  return x.Reshaped(Inferring(shape, -1, x.count()));
}

Tensor Reshape(const Tensor& x, const ReshapeAttrs& attrs) {
  if (attrs.shape.empty()) {
    Shape shape = attrs.target_shape;
    if (attrs.keep_highest && !shape.empty()) shape[0] = x.size(0);
    return x.Reshaped(Inferring(shape, 0, x.count()));
  }
  return ReshapeByCodes(x, attrs.shape, attrs.reverse, kClassicCodes);
}

Tensor ReshapeByNumpyCodes(const Tensor& x, const CodedNewShapeAttrs& attrs) {
  return ReshapeByCodes(x, attrs.shape, attrs.reverse, kNumpyCodes);
}

Tensor ReshapeTo(const Tensor& x, const NewShapeAttrs& attrs) {
  return x.Reshaped(Inferring(attrs.shape, -1, x.count()));
}

Tensor DynamicReshape(const Tensor& x, const Tensor& codes) {
  return Reshape(x, {.shape = codes.ToVector<int64_t>()});
}

Tensor ReshapeLike(const Tensor& x, const Tensor& like, const ReshapeLikeAttrs& attrs) {
  auto position = [](const Tensor& of, std::optional<int64_t> axis, int64_t fallback) {
    const int64_t given = axis.value_or(fallback);
    return of.shape().begin() + (given == of.rank() ? given : CheckedAxis(given, of.rank()));
  };
  const auto from = position(like, attrs.rhs_begin, 0);
  Shape shape(x.shape().begin(), position(x, attrs.lhs_begin, 0));
  shape.insert(shape.end(), from, std::max(from, position(like, attrs.rhs_end, like.rank())));
  shape.insert(shape.end(), position(x, attrs.lhs_end, x.rank()), x.shape().end());
  return x.Reshaped(shape);
}

Tensor Flatten(const Tensor& x) {
  const int64_t rows = x.size(0);
  return x.Reshaped({rows, NumElements(std::span(x.shape()).subspan(1))});
}

Tensor ExpandDims(const Tensor& x, const ExpandDimsAttrs& attrs) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + CheckedAxis(attrs.axis, x.rank() + 1), 1);
  return x.Reshaped(shape);
}

Tensor Squeeze(const Tensor& x, const SqueezeAttrs& attrs) {
  if (x.rank() == 0) return x;
  constexpr int64_t kGone = -1;
  Shape shape = x.shape();
  if (!attrs.axis) std::ranges::replace(shape, 1, kGone);
  for (int64_t axis : attrs.axis.value_or(Ints())) shape[CheckedAxis(axis, x.rank())] = kGone;
  std::erase(shape, kGone);
  return x.Reshaped(shape);
}

Tensor SqueezeShortOfScalar(const Tensor& x, const SqueezeAttrs& attrs) {
  const Tensor squeezed = Squeeze(x, attrs);
  return squeezed.rank() == 0 ? x.Reshaped({1}) : squeezed;
}

Tensor Transpose(const Tensor& x, const TransposeAttrs& attrs) {
  Ints order(attrs.axes.empty() ? x.rank() : attrs.axes.size());
  for (int64_t i = 0; i < std::ssize(order); ++i) {
    order[i] = CheckedAxis(attrs.axes.empty() ? -1 - i : attrs.axes[i], x.rank());
  }
  return kernels::Transpose(x, order);
}

Tensor SwapAxis(const Tensor& x, const SwapAxisAttrs& attrs) {
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[CheckedAxis(attrs.dim1, x.rank())], order[CheckedAxis(attrs.dim2, x.rank())]);
  return kernels::Transpose(x, order);
}

Tensor DepthToSpace(const Tensor& x, const BlockAttrs& attrs) {
  const int64_t b = attrs.block_size;
  const int64_t depth = Quotient(Quotient(x.size(1), b), b);
  const Tensor blocks = x.Reshaped({x.size(0), b, b, depth, x.size(2), x.size(3)});
  return kernels::Transpose(blocks, {0, 3, 4, 1, 5, 2})
      .Reshaped({x.size(0), depth, x.size(2) * b, x.size(3) * b});
}

Tensor SpaceToDepth(const Tensor& x, const BlockAttrs& attrs) {
  const int64_t b = attrs.block_size;
  const int64_t rows = Quotient(x.size(2), b);
  const int64_t columns = Quotient(x.size(3), b);
  const Tensor blocks = x.Reshaped({x.size(0), x.size(1), rows, b, columns, b});
  return kernels::Transpose(blocks, {0, 3, 5, 1, 2, 4})
      .Reshaped({x.size(0), x.size(1) * b * b, rows, columns});
}

Tensor ShapeArray(const Tensor& x) { return Tensor::Vector(x.shape()); }
Tensor SizeArray(const Tensor& x) { return Tensor::Vector(Ints{x.count()}); }

using enum Agreement;
constexpr Reference kReshaping[] = {
    {"Reshape", Bind<Reshape>, kExact},
    {"_contrib_dynamic_reshape", Bind<DynamicReshape>, kExact},
    {"_npx_reshape", Bind<ReshapeByNumpyCodes>, kExact},
    {"_np_reshape", Bind<ReshapeTo>, kExact},
    {"reshape_like", Bind<ReshapeLike>, kExact},
    {"Flatten", Bind<Flatten>, kExact},
    {"expand_dims", Bind<ExpandDims>, kExact},
    {"squeeze", Bind<SqueezeShortOfScalar>, kExact},
    {"_np_squeeze", Bind<Squeeze>, kExact},
    {"_npi_squeeze", Bind<Squeeze>, kExact},
    {"transpose", Bind<Transpose>, kExact},
    {"_np_transpose", Bind<Transpose>, kExact},
    {"_npi_transpose", Bind<Transpose>, kExact},
    {"SwapAxis", Bind<SwapAxis>, kExact},
    {"depth_to_space", Bind<DepthToSpace>, kExact},
    {"space_to_depth", Bind<SpaceToDepth>, kExact},
    {"shape_array", Bind<ShapeArray>, kExact},
    {"size_array", Bind<SizeArray>, kExact},
};

}  // namespace

std::span<const Reference> ReshapingReferences() { return kReshaping; }

}  // namespace onnxferry::mxnet
