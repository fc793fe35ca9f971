#include "frontend/mxnet/attrs/vision.h"

#include <cmath>

#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/expect.h"
#include "runtime_check/references/mxnet/common/window.h"

namespace onnxferry::mxnet {
namespace {

template <typename T>
struct Plane {
  const T* pixels;
  int64_t height;
  int64_t width;

  // A bilinear sample of the plane, with zeros around it.
  T At(T y, T x) const {
    if (std::isnan(y + x)) return y + x;
    if (y <= -1 || y >= height || x <= -1 || x >= width) return 0;
    const auto top = static_cast<int64_t>(std::floor(y)),
               left = static_cast<int64_t>(std::floor(x));
    auto pixel = [&](int64_t row, int64_t column) -> T {
      return row >= 0 && row < height && column >= 0 && column < width
                 ? pixels[row * width + column]
                 : 0;
    };
    auto across = [&](int64_t row) {
      return pixel(row, left) * (1 - (x - left)) + pixel(row, left + 1) * (x - left);
    };
    return across(top) * (1 - (y - top)) + across(top + 1) * (y - top);
  }
};

// Fills a result of `shape` with `fill(index, plane, out)`, in equal parts for the planes of `x`.
template <typename Fill>
Tensor ForEachPlane(const Tensor& x, const Shape& shape, const Fill& fill) {
  ExpectRank(x, 4, "the data");
  Require(x.count() > 0, "the data is empty");
  const int64_t planes = x.size(0) * x.size(1), height = x.size(2), width = x.size(3);
  return kernels::InFloatLane(x, [&]<typename T>(const T* pixels) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), shape);
    const int64_t part = y.count() / planes;
    kernels::ParallelFor(planes, 32 * part, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        fill(i, Plane<T>{pixels + i * height * width, height, width},
             y.mutable_values<T>().subspan(i * part, part));
      }
    });
    return y;
  });
}

Tensor GridGenerator(const Tensor& x, const GridGeneratorAttrs& attrs) {
  const Shape shape = attrs.warp
                          ? Shape{x.size(0), 2, x.size(2), x.size(3)}
                          : Shape{x.size(0), 2, attrs.target_shape[0], attrs.target_shape[1]};
  ExpectShape(x, attrs.warp ? shape : Shape{x.size(0), 6}, "the data");
  const int64_t height = shape[2], width = shape[3];
  const std::vector<double> data = x.ToVector<double>();
  Tensor result = Tensor::Uninitialized(kFloat64, shape);
  const std::span<double> grid = result.mutable_values<double>();
  for (int64_t i = 0; i < std::ssize(grid); ++i) {
    const int64_t plane = i / (height * width), row = i / width % height, column = i % width;
    if (attrs.warp) {
      grid[i] = plane % 2 == 0 ? (data[i] + column) / ((width - 1) / 2.0) - 1
                               : (data[i] + row) / ((height - 1) / 2.0) - 1;
    } else {
      const double* affine = &data[3 * plane];
      grid[i] = affine[0] * (column * 2.0 / (width - 1) - 1) +
                affine[1] * (row * 2.0 / (height - 1) - 1) + affine[2];
    }
  }
  return result.As(x.dtype());
}

Tensor BilinearSampler(const Tensor& x, const Tensor& grid) {
  ExpectShape(grid, {x.size(0), 2, grid.size(2), grid.size(3)}, "the grid");
  const Tensor points = grid.As(kernels::FloatLane(x.dtype()));
  const Shape shape = {x.size(0), x.size(1), grid.size(2), grid.size(3)};
  return ForEachPlane(
      x, shape, [&]<typename T>(int64_t i, const Plane<T>& plane, std::span<T> out) {
        const T* xs = points.values<T>().data() + i / shape[1] * 2 * out.size();
        const T* ys = xs + out.size();
        for (T& value : out) {
          value =
              plane.At((*ys++ + 1) * (plane.height - 1) / 2, (*xs++ + 1) * (plane.width - 1) / 2);
        }
      });
}

Tensor SpatialTransformer(const Tensor& x, const Tensor& matrices,
                          const SpatialTransformerAttrs& attrs) {
  return BilinearSampler(x, GridGenerator(matrices, attrs));
}

// Without a mask, a sample off the image is zero, and one past the last pixel's centre repeats it.
template <typename T>
T DeformedSample(const Plane<T>& plane, T y, T x, const T* mask) {
  if (mask) return plane.At(y, x) * *mask;
  if (!(y >= 0 && x >= 0 && y < plane.height && x < plane.width)) return 0;
  return plane.At(std::min<T>(y, plane.height - 1), std::min<T>(x, plane.width - 1));
}

Tensor ConvolveDeformed(const Tensor& x, const Tensor& offsets, const Tensor& mask,
                        const Tensor& weight, const std::optional<Tensor>& bias,
                        const DeformableConvolutionAttrs& attrs) {
  const kernels::Window window = WindowOver(x, attrs);
  const kernels::WindowAxis &down = window[0], &across = window[1];
  const int64_t batch = x.size(0), channels = x.size(1), groups = attrs.num_deformable_group;
  const int64_t taps = down.kernel * across.kernel;
  Require(channels % groups == 0, "num_deformable_group must divide the ", channels, " channels");
  ExpectShape(offsets, {batch, 2 * groups * taps, down.output, across.output}, "the offsets");
  if (mask.defined())
    ExpectShape(mask, {batch, groups * taps, down.output, across.output}, "the mask");
  const DType lane = kernels::FloatLane(x.dtype());
  const Tensor moves = offsets.As(lane), factors = mask.defined() ? mask.As(lane) : mask;

  auto sample = [&]<typename T>(int64_t index, const Plane<T>& plane, std::span<T> out) {
    const int64_t group = index / (channels / groups), positions = down.output * across.output;
    T* value = out.data();
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t first = (group * taps + tap) * positions;
      const T* move = moves.values<T>().data() + 2 * first;
      const T* factor = mask.defined() ? factors.values<T>().data() + first : nullptr;
      const int64_t top = tap / across.kernel * down.dilation - down.pad_before;
      const int64_t left = tap % across.kernel * across.dilation - across.pad_before;
      for (int64_t i = 0; i < positions; ++i) {
        const int64_t row = top + i / across.output * down.stride;
        const int64_t column = left + i % across.output * across.stride;
        *value++ = DeformedSample(plane, row + move[i], column + move[positions + i],
                                  factor ? factor + i : nullptr);
      }
    }
  };
  const Tensor columns =
      ForEachPlane(x, {batch, channels * taps, down.output, across.output}, sample);
  return kernels::Convolve(columns,
                           weight.Reshaped({attrs.num_filter, weight.size(1) * taps, 1, 1}),
                           bias.value_or(Tensor()),
                           {{.output = down.output}, {.output = across.output}}, attrs.num_group);
}

Tensor DeformableConvolution(const Tensor& x, const Tensor& offsets, const Tensor& weight,
                             const std::optional<Tensor>& bias,
                             const DeformableConvolutionAttrs& attrs) {
  return ConvolveDeformed(x, offsets, {}, weight, bias, attrs);
}

// `image` ends in the spatial sizes.
kernels::Window PatchesOf(const Shape& image, const Im2colAttrs& attrs) {
  kernels::Window window;
  for (size_t i = 0; i < attrs.kernel.size(); ++i) {
    const int64_t size = image[image.size() - attrs.kernel.size() + i];
    const int64_t room = size + 2 * attrs.pad[i] - (attrs.kernel[i] - 1) * attrs.dilate[i] - 1;
    Require(room >= 0, "the kernel ", ToString(attrs.kernel), " is larger than the image");
    window.push_back({attrs.kernel[i], attrs.stride[i], attrs.dilate[i], attrs.pad[i], attrs.pad[i],
                      room / attrs.stride[i] + 1});
  }
  return window;
}

Tensor Im2col(const Tensor& x, const Im2colAttrs& attrs) {
  ExpectRank(x, 4, "the data");
  const Tensor columns = kernels::ImageToColumns(x, PatchesOf(x.shape(), attrs));
  const int64_t count = NumElements(std::span(columns.shape()).subspan(2));
  return columns.Reshaped({columns.size(0), columns.size(1), count});
}

Tensor Col2im(const Tensor& x, const Col2imAttrs& attrs) {
  ExpectRank(x, 3, "the data");
  kernels::Window window = PatchesOf(attrs.output_size, attrs);
  Shape shape = {x.size(0), x.size(1)};
  for (size_t i = 0; i < window.size(); ++i) {
    shape.push_back(std::exchange(window[i].output, attrs.output_size[i]));
  }
  return kernels::ColumnsToImage(x.Reshaped(shape), window);
}

// The sum over a square patch of two images that have their channels last.
template <typename T>
T ComparePatches(const T* a, const T* b, int64_t row_step, int64_t row_length,
                 const CorrelationAttrs& attrs) {
  T sum = 0;
  for (int64_t row = 0; row < attrs.kernel_size; ++row, a += row_step, b += row_step) {
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < row_length; ++i) {
      sum += attrs.is_multiply ? a[i] * b[i] : std::abs(a[i] - b[i]);
    }
  }
  return sum;
}

Tensor Correlation(const Tensor& a, const Tensor& b, const CorrelationAttrs& attrs) {
  ExpectRank(a, 4, "the first image");
  ExpectShape(b, a.shape(), "the second image");
  auto padded = [&](const Tensor& x) {
    const Ints pads = {0, attrs.pad_size, attrs.pad_size, 0};
    return kernels::Pad(kernels::MoveAxis(x, 1, 3), pads, pads, kernels::PadMode::kConstant);
  };
  const Tensor first = padded(a), second = padded(b).As(kernels::FloatLane(a.dtype()));
  const int64_t height = first.size(1), width = first.size(2), channels = first.size(3);
  const int64_t margin = attrs.max_displacement, radius = margin / attrs.stride2;
  const int64_t side = 2 * radius + 1, reach = 2 * margin + attrs.kernel_size;
  Require(height >= reach && width >= reach, "the padded images must be ", reach,
          " pixels or more");
  const int64_t rows = (height - reach) / attrs.stride1 + 1;
  const int64_t columns = (width - reach) / attrs.stride1 + 1;
  const int64_t terms = attrs.kernel_size * attrs.kernel_size * channels;
  return kernels::InFloatLane(first, [&]<typename T>(const T* still) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), {a.size(0), side * side, rows, columns});
    const T* moved = second.values<T>().data();
    const std::span<T> out = y.mutable_values<T>();
    kernels::ParallelFor(y.count(), terms, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t plane = i / (rows * columns), image = plane / (side * side);
        const int64_t top = image * height + i / columns % rows * attrs.stride1 + margin;
        const int64_t at = top * width + i % columns * attrs.stride1 + margin;
        const int64_t shift = (plane / side % side - radius) * width + plane % side - radius;
        out[i] =
            ComparePatches(still + at * channels, moved + (at + shift * attrs.stride2) * channels,
                           width * channels, attrs.kernel_size * channels, attrs) /
            terms;
      }
    });
    return y;
  });
}

constexpr Reference kVision[] = {
    {"BilinearSampler", Bind<BilinearSampler>, Agreement::kSummed},
    {"Correlation", Bind<Correlation>, Agreement::kSummed},
    {"GridGenerator", Bind<GridGenerator>, Agreement::kSummed},
    {"SpatialTransformer", Bind<SpatialTransformer>, Agreement::kSummed},
    {"_contrib_DeformableConvolution", Bind<DeformableConvolution>, Agreement::kSelected},
    {"_contrib_ModulatedDeformableConvolution", Bind<ConvolveDeformed>, Agreement::kSummed},
    {"_npx_deformable_convolution", Bind<DeformableConvolution>, Agreement::kSelected},
    {"_npx_modulated_deformable_convolution", Bind<ConvolveDeformed>, Agreement::kSummed},
    {"col2im", Bind<Col2im>, Agreement::kSummed},
    {"im2col", Bind<Im2col>, Agreement::kExact},
};

}  // namespace

std::span<const Reference> VisionReferences() { return kVision; }

}  // namespace onnxferry::mxnet
