// Operators that warp images, or take them apart into patches.

#include "frontend/mxnet/attrs/vision.h"

#include "onnx_emit/layers/sampling.h"
#include "translators/mxnet/common/boxes.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Stacks coordinates as [2, ys, xs], x first.
Value CoordinatePlanes(Value xs, Value ys) {
  const Sizes shape = {ys.size(0), xs.size(0)};
  return Stack({Expand(xs, shape), Expand(Unsqueeze(ys, {1}), shape)}, 0);
}

Value AffineGrid(Value matrices, const Ints& size) {
  RequireShape(matrices, {matrices.size(0), 6}, "the affine matrices");
  auto ticks = [&](int64_t count) { return IotaLike(matrices, count) * (2.0 / (count - 1)) - 1; };
  const Value points = Reshape(CoordinatePlanes(ticks(size[1]), ticks(size[0])), {2, -1});
  const Value homogeneous = Pad(points, {0, 0}, {1, 0}, 1);
  return Reshape(MatMul(Reshape(matrices, {matrices.size(0), 2, 3}), homogeneous),
                 {matrices.size(0), 2, size[0], size[1]});
}

Value FlowGrid(Value flow) {
  RequireRank(flow, 4, "the flow");
  RequireEqual(flow.size(1), 2, "the flow's channels");
  const Size height = flow.size(2), width = flow.size(3);
  const Value last = Cast(flow.builder().Vector({width - 1, height - 1}), flow.dtype());
  const Value pixels = CoordinatePlanes(IotaLike(flow, width), IotaLike(flow, height));
  return (flow + pixels) / Unsqueeze(last * 0.5, {1, 2}) - 1;
}

Value GridGenerator(Value x, const GridGeneratorAttrs& attrs) {
  RequireWideFloat(x, "the data");
  return attrs.warp ? FlowGrid(x) : AffineGrid(x, attrs.target_shape);
}

Value BilinearSampler(Value x, Value grid) {
  RequireWideFloat(x, "the data");
  RequireSameDType(x, grid);
  RequireRank(x, 4, "the data");
  RequireRank(grid, 4, "the grid");
  RequireEqual(grid.sizes(0, 2), {x.size(0), 2}, "the grid's batch and channels");
  return SampleGrid(x, MoveAxis(grid, 1, 3));
}

Value SpatialTransformer(Value x, Value matrices, const SpatialTransformerAttrs& attrs) {
  return BilinearSampler(x, GridGenerator(matrices, attrs));
}

// Where each tap of a window lies at each of its positions, padding included: [taps, positions].
Value TapIndices(Builder& builder, const WindowAxis& axis, const Size& positions) {
  return Unsqueeze(Iota(builder, axis.kernel) * axis.dilation, {1}) +
         Iota(builder, positions) * axis.stride;
}

// Samples the image under every tap, and weighs the samples in a convolution of one pixel. Without
// a mask, the image ends sharply; with one, it fades over a pixel.
Value ConvolveDeformed(Value x, Value offsets, Value mask, Value weight, std::optional<Value> bias,
                       const DeformableConvolutionAttrs& attrs) {
  RequireWideFloat(x, "the data");
  RequireRank(x, 4, "the data");
  RequireRank(weight, 4, "the weight");
  const Window window = ConvolutionWindow(x, weight, attrs);
  const Size batch = x.size(0), channels = weight.size(1) * attrs.num_group;
  const int64_t groups = attrs.num_deformable_group, taps = attrs.kernel[0] * attrs.kernel[1];
  const Size rows = window[0].Positions(x.size(2)), columns = window[1].Positions(x.size(3));
  RequireShape(offsets, {batch, groups * taps * 2, rows, columns}, "the offsets");

  const Value moves =
      Reshape(offsets, {batch * groups, attrs.kernel[0], attrs.kernel[1], 2, rows, columns});
  const Sizes points = {batch * groups, taps * rows, columns};
  auto coordinates = [&](int axis, const Size& positions, const Ints& other_axes) {
    const Value at_rest = TapIndices(x.builder(), window[axis], positions) - attrs.pad[axis];
    const Value spread = Unsqueeze(Cast(at_rest, x.dtype()), other_axes);
    return Reshape(Narrow(moves, 3, axis, 1) + spread, points);
  };
  const Value ys = coordinates(0, rows, {1, 2, 4}), xs = coordinates(1, columns, {1, 2});
  const Value planes = Reshape(x, {batch * groups, channels / groups, x.size(2), x.size(3)});
  Value samples;
  if (mask.defined()) {
    RequireShape(mask, {batch, groups * taps, rows, columns}, "the mask");
    samples =
        SamplePixels(planes, ys, xs, Surround::kZeros) * Unsqueeze(Reshape(mask, points), {1});
  } else {
    const Value inside = (ys >= 0) & (ys < x.size(2)) & (xs >= 0) & (xs < x.size(3));
    samples = Where(Unsqueeze(inside, {1}), SamplePixels(planes, ys, xs, Surround::kEdge), 0);
  }
  return Conv(Reshape(samples, {batch, channels * taps, rows, columns}),
              Reshape(weight, {attrs.num_filter, -1, 1, 1}),
              CheckedBias(bias, attrs.no_bias, attrs.num_filter), Window(2), attrs.num_group);
}

Value DeformableConvolution(Value x, Value offsets, Value weight, std::optional<Value> bias,
                            const DeformableConvolutionAttrs& attrs) {
  return ConvolveDeformed(x, offsets, {}, weight, bias, attrs);
}

WindowAxis PatchAxis(const Im2colAttrs& attrs, int64_t i, const Size& size) {
  const WindowAxis axis = {attrs.kernel[i], attrs.stride[i], attrs.dilate[i], attrs.pad[i],
                           attrs.pad[i]};
  RequireAtLeast(size + 2 * attrs.pad[i], axis.span(), "the size of the padded image");
  return axis;
}

Value Im2col(Value x, const Im2colAttrs& attrs) {
  RequireFloat(x, "the data");
  RequireRank(x, 4, "the data");
  const Sizes pads = {0, 0, attrs.pad[0], attrs.pad[1]};
  Value patches = Pad(x, pads, pads);
  Size count = 1;
  for (int64_t i : {1, 0}) {
    const WindowAxis axis = PatchAxis(attrs, i, x.size(i + 2));
    const Size positions = axis.Positions(x.size(i + 2));
    patches = Gather(patches, TapIndices(x.builder(), axis, positions), i + 2);
    count = count * positions;
  }
  return Reshape(Transpose(patches, {0, 1, 2, 4, 3, 5}),
                 {x.size(0), x.size(1) * NumElements(attrs.kernel), count});
}

// Along one axis after another, each pixel gathers and sums the taps that fall on it.
Value Col2im(Value x, const Col2imAttrs& attrs) {
  RequireFloat(x, "the data");
  RequireRank(x, 3, "the data");
  Builder& builder = x.builder();

  Sizes shape = {x.size(0), x.size(1) / NumElements(attrs.kernel)};
  shape.insert(shape.end(), attrs.kernel.begin(), attrs.kernel.end());
  for (int64_t i : {0, 1}) {
    shape.push_back(PatchAxis(attrs, i, attrs.output_size[i]).Positions(attrs.output_size[i]));
  }
  RequireEqual(x.size(2), shape[4] * shape[5], "the number of patches");

  Value y = Reshape(WidenHalf(x), shape);
  for (int64_t i : {0, 1}) {
    // The taps and the positions along this axis go last, and the pixels then take their place.
    y = MoveAxis(MoveAxis(y, 4 - i, -1), 2, -2);
    const Size positions = y.size(-1);
    const Value taps = Iota(builder, attrs.kernel[i]);
    const Value start =
        Unsqueeze(Iota(builder, attrs.output_size[i]) + attrs.pad[i], {1}) - taps * attrs.dilate[i];
    const Value position = start / attrs.stride[i];
    const Value hits =
        (start >= 0) & (position * attrs.stride[i] == start) & (position < positions);
    Sizes merged = y.sizes(0, -2);
    merged.push_back(positions * attrs.kernel[i]);
    const Value terms = Gather(Reshape(y, merged), Where(hits, taps * positions + position, 0), -1);
    y = ReduceSum(Where(hits, terms, 0), {terms.rank() - 1});
  }
  return Cast(y, x.dtype());
}

Value Correlation(Value a, Value b, const CorrelationAttrs& attrs) {
  RequireFloat(a, "the first image");
  RequireRank(a, 4, "the first image");
  RequireSameDType(a, b);
  RequireShape(b, a.shape(), "the second image");
  const Sizes pads = {0, 0, attrs.pad_size, attrs.pad_size};
  const Value first = Pad(WidenHalf(a), pads, pads), second = Pad(WidenHalf(b), pads, pads);
  const int64_t margin = attrs.max_displacement, radius = margin / attrs.stride2;
  const int64_t side = 2 * radius + 1;
  auto inner = [&](int axis) {
    const Size size = first.size(axis) - 2 * margin;
    RequireAtLeast(size, attrs.kernel_size, "the size of the image inside the displacements");
    return size;
  };
  const Size rows = inner(2), columns = inner(3);
  const Value still = Narrow(Narrow(first, 2, margin, rows), 3, margin, columns);
  auto compare = [&](Value displacement, const Values&) -> Step {
    auto start = [&](Value step) { return SizeFrom((step - radius) * attrs.stride2 + margin); };
    const Value moved = Narrow(Narrow(second, 2, start(displacement / side), rows), 3,
                               start(Mod(displacement, side)), columns);
    return {.rows = {ReduceMean(attrs.is_multiply ? still * moved : Abs(still - moved), {1})}};
  };
  Value y = MoveAxis(Loop(a.builder(), side * side, {}, {}, compare).stacked[0], 0, 1);
  const WindowAxis patch = {.kernel = attrs.kernel_size, .stride = attrs.stride1};
  if (patch.kernel == 1 && patch.stride == 1) return Cast(y, a.dtype());
  for (int64_t axis : {2, 3}) {
    const Value taps = TapIndices(a.builder(), patch, patch.Positions(y.size(axis)));
    y = ReduceMean(Gather(y, taps, axis), {axis});
  }
  return Cast(y, a.dtype());
}

constexpr Translator kVision[] = {
    {"BilinearSampler", Bind<BilinearSampler>},
    {"Correlation", Bind<Correlation>},
    {"GridGenerator", Bind<GridGenerator>},
    {"SpatialTransformer", Bind<SpatialTransformer>},
    {"_contrib_DeformableConvolution", Bind<DeformableConvolution>},
    {"_contrib_ModulatedDeformableConvolution", Bind<ConvolveDeformed>},
    {"_npx_deformable_convolution", Bind<DeformableConvolution>},
    {"_npx_modulated_deformable_convolution", Bind<ConvolveDeformed>},
    {"col2im", Bind<Col2im>},
    {"im2col", Bind<Im2col>},
};

}  // namespace

std::span<const Translator> VisionTranslators() { return kVision; }

}  // namespace onnxferry::mxnet
