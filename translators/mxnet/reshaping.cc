// Operators that give the same elements another shape or order.

#include "frontend/mxnet/attrs/reshaping.h"

#include <algorithm>

#include "onnx_emit/graph.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

constexpr int64_t kInfer = -1;

// Every code moves a cursor along the input's axes. A -1 stays in the result, for Reshape to infer.
Sizes Decode(const Ints& codes, const Sizes& input, const ReshapeCodes& code) {
  Sizes shape;
  size_t cursor = 0;
  auto take = [&] {
    Require(cursor < input.size(), "the shape's codes need more than ", input.size(), " axes");
    return input[cursor++];
  };
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == code.keep) {
      shape.push_back(take());
    } else if (codes[i] == code.keep_rest) {
      while (cursor < input.size()) shape.push_back(take());
    } else if (codes[i] == code.merge) {
      const Size first = take();
      shape.push_back(first * take());
    } else if (codes[i] == code.drop) {
      RequireEqual(take(), 1, "the size of a dropped axis");
    } else if (codes[i] == code.split) {
      Require(i + 2 < codes.size(), "the code ", code.split, " needs two sizes after it");
      const Size whole = take();
      const int64_t left = codes[++i];
      const int64_t right = codes[++i];
      Require(left != kInfer || right != kInfer, "only one size after the code ", code.split,
              " may be -1");
      shape.push_back(left == kInfer ? whole / right : left);
      shape.push_back(right == kInfer ? whole / left : right);
      RequireEqual(whole, Product(std::span(shape).last(2)), "the size that is split");
    } else {
      shape.emplace_back(codes[i]);
      ++cursor;
    }
  }
  return shape;
}

Value ReshapeDecoded(Value x, const Ints& codes, bool reverse, const ReshapeCodes& code) {
  if (!reverse) return Reshape(x, Decode(codes, x.shape(), code));
  const Sizes backward =
      Decode({codes.rbegin(), codes.rend()}, {x.shape().rbegin(), x.shape().rend()}, code);
  return Reshape(x, {backward.rbegin(), backward.rend()});
}

Value ReshapeByCodes(Value x, const ReshapeAttrs& attrs) {
  if (attrs.shape.empty()) {
    Require(!attrs.target_shape.empty(), "no shape is given");
    Sizes shape;
    for (int64_t size : attrs.target_shape) shape.emplace_back(size == 0 ? int64_t{kInfer} : size);
    if (attrs.keep_highest) shape[0] = x.size(0);
    return Reshape(x, shape);
  }
  return ReshapeDecoded(x, attrs.shape, attrs.reverse, kClassicCodes);
}

// ONNX reads the codes 0 and -1 as MXNet does, and fails on the others, which shift the axes.
Value ReshapeByInput(Translation& translation, Value x, Value codes) {
  RequireRank(codes, 1, "the shape");
  const int64_t count = codes.size(0).number();
  Require(count <= 2 * kMaxRank, "a shape cannot have ", count, " codes");
  if (const std::optional<Tensor> known = codes.data()) {
    return Reshape(x, Decode(known->ToVector<int64_t>(), x.shape(), kClassicCodes));
  }
  translation.Note("A shape that is computed at run time cannot hold the codes -2, -3 and -4.");
  return Emit("Reshape", {x, Cast(codes, kInt64)}, {}, Sizes(count, kUnknownSize));
}

Value ReshapeByNumpyCodes(Value x, const CodedNewShapeAttrs& attrs) {
  return ReshapeDecoded(x, attrs.shape, attrs.reverse, kNumpyCodes);
}

Value ReshapeTo(Value x, const NewShapeAttrs& attrs) { return Reshape(x, ToSizes(attrs.shape)); }

Value ReshapeLike(Value x, Value like, const ReshapeLikeAttrs& attrs) {
  Sizes shape = x.sizes(0, attrs.lhs_begin.value_or(0));
  for (const Sizes& part :
       {like.sizes(attrs.rhs_begin.value_or(0), attrs.rhs_end.value_or(like.rank())),
        x.sizes(attrs.lhs_end.value_or(x.rank()))}) {
    shape.insert(shape.end(), part.begin(), part.end());
  }
  return Reshape(x, shape);
}

Value Flatten(Value x) { return Reshape(x, {x.size(0), Product(x.sizes(1))}); }

Value ExpandDims(Value x, const ExpandDimsAttrs& attrs) { return Unsqueeze(x, {attrs.axis}); }

Value SqueezeOnes(Value x, const SqueezeAttrs& attrs) {
  if (x.rank() == 0) return x;
  Ints axes = attrs.axis.value_or(Ints());
  for (int64_t axis = 0; !attrs.axis && axis < x.rank(); ++axis) {
    // Which axes go, and so the rank, must not depend on the input.
    if (x.size(axis).number() == 1) axes.push_back(axis);
  }
  return Squeeze(x, axes);
}

Value SqueezeShortOfScalar(Value x, const SqueezeAttrs& attrs) {
  const Value squeezed = SqueezeOnes(x, attrs);
  return squeezed.rank() == 0 ? Reshape(x, {1}) : squeezed;
}

Value Permute(Value x, const TransposeAttrs& attrs) {
  const Ints forward = AxisRange(0, x.rank());
  return Transpose(x, attrs.axes.empty() ? Ints(forward.rbegin(), forward.rend()) : attrs.axes);
}

Value SwapAxis(Value x, const SwapAxisAttrs& attrs) {
  Ints axes = AxisRange(0, x.rank());
  std::swap(axes[x.Axis(attrs.dim1)], axes[x.Axis(attrs.dim2)]);
  return Transpose(x, axes);
}

// Runtimes have ONNX's two block operators for few types, so other types take the long way.
Value DepthToSpace(Value x, const BlockAttrs& attrs) {
  RequireRank(x, 4, "the input");
  const int64_t block = attrs.block_size;
  RequireAtLeast(block, 1, "block_size");
  const Size channels = x.size(1) / (Size(block) * block);
  RequireEqual(x.size(1), channels * block * block, "the number of channels");
  const Sizes shape = {x.size(0), channels, x.size(2) * block, x.size(3) * block};
  if (Runs(x.builder(), "DepthToSpace", x.dtype())) {
    return Emit("DepthToSpace", {x}, {{"blocksize", block}}, shape);
  }
  const Value blocks = Reshape(x, {x.size(0), block, block, channels, x.size(2), x.size(3)});
  return Reshape(Transpose(blocks, {0, 3, 4, 1, 5, 2}), shape);
}

Value SpaceToDepth(Value x, const BlockAttrs& attrs) {
  RequireRank(x, 4, "the input");
  const int64_t block = attrs.block_size;
  RequireAtLeast(block, 1, "block_size");
  const Size height = x.size(2) / block;
  const Size width = x.size(3) / block;
  RequireEqual(x.sizes(2), {height * block, width * block}, "the image's size");
  const Sizes shape = {x.size(0), x.size(1) * block * block, height, width};
  if (Runs(x.builder(), "SpaceToDepth", x.dtype())) {
    return Emit("SpaceToDepth", {x}, {{"blocksize", block}}, shape);
  }
  const Value blocks = Reshape(x, {x.size(0), x.size(1), height, block, width, block});
  return Reshape(Transpose(blocks, {0, 3, 5, 1, 2, 4}), shape);
}

Value ShapeArray(Value x) { return x.builder().Vector(x.shape()); }
Value SizeArray(Value x) { return x.builder().Vector({x.count()}); }

constexpr Translator kReshaping[] = {
    {"Reshape", Bind<ReshapeByCodes>},
    {"_contrib_dynamic_reshape", Bind<ReshapeByInput>},
    {"_npx_reshape", Bind<ReshapeByNumpyCodes>},
    {"_np_reshape", Bind<ReshapeTo>},
    {"reshape_like", Bind<ReshapeLike>},
    {"Flatten", Bind<Flatten>},
    {"expand_dims", Bind<ExpandDims>},
    {"squeeze", Bind<SqueezeShortOfScalar>},
    {"_np_squeeze", Bind<SqueezeOnes>},
    {"_npi_squeeze", Bind<SqueezeOnes>},
    {"transpose", Bind<Permute>},
    {"_np_transpose", Bind<Permute>},
    {"_npi_transpose", Bind<Permute>},
    {"SwapAxis", Bind<SwapAxis>},
    {"depth_to_space", Bind<DepthToSpace>},
    {"space_to_depth", Bind<SpaceToDepth>},
    {"shape_array", Bind<ShapeArray>},
    {"size_array", Bind<SizeArray>},
};

}  // namespace

std::span<const Translator> ReshapingTranslators() { return kReshaping; }

}  // namespace onnxferry::mxnet
