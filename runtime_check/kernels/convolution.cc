// Convolution as matrix products over unfolded tiles of the image. Every layer runs only a few
// times, on plain data, so this beats oneDNN's own convolutions, which must first generate code and
// reorder the weights.

#include "runtime_check/kernels/convolution.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/error.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/gemm.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/unfolding.h"
#include "runtime_check/kernels/wide.h"

namespace onnxferry::kernels {
namespace {

Shape ImageShape(int64_t batch, int64_t channels, Shape sizes) {
  sizes.insert(sizes.begin(), {batch, channels});
  return sizes;
}

// The checked sizes of a convolution. Channels are counted within one group.
struct Geometry {
  Window window;
  Shape input_sizes;
  Shape output_sizes;
  int64_t batch;
  int64_t groups;
  int64_t in_channels;
  int64_t out_channels;
  int64_t taps;
  int64_t input_area;
  int64_t output_area;
};

Geometry Measure(const Tensor& x, const Tensor& weight, const Window& window, int64_t groups,
                 bool transposed) {
  Geometry g{.window = window, .output_sizes = CheckedOutputSizes(window, x.shape())};
  const bool fits = weight.rank() == x.rank() && groups >= 1 && weight.size(0) % groups == 0 &&
                    x.size(1) % groups == 0 &&
                    SpatialSizes(weight.shape()) == KernelSizes(window) &&
                    x.size(1) == (transposed ? weight.size(0) : weight.size(1) * groups);
  if (!fits) {
    Reject("a weight of shape ", ToString(weight.shape()), " does not suit an input of shape ",
           ToString(x.shape()), " with kernel ", ToString(KernelSizes(window)), " and ", groups,
           " groups");
  }
  g.input_sizes = SpatialSizes(x.shape());
  g.batch = x.size(0);
  g.groups = groups;
  g.in_channels = x.size(1) / groups;
  g.out_channels = transposed ? weight.size(1) : weight.size(0) / groups;
  g.taps = NumElements(KernelSizes(window));
  g.input_area = NumElements(g.input_sizes);
  g.output_area = NumElements(g.output_sizes);
  return g;
}

template <typename In, typename Out>
struct Operands {
  const In* x;
  const In* weight;
  const Out* bias;
  Out* y;
};

// Whether the image is already its own unfolding.
bool IsPointwise(const Geometry& g) {
  return g.input_sizes == g.output_sizes && std::ranges::all_of(g.window, [](const WindowAxis& a) {
           return a.kernel == 1 && a.stride == 1 && a.pad_before == 0;
         });
}

template <typename In, typename Out>
void ConvolveByProducts(const Geometry& g, Operands<In, Out> data) {
  const int64_t depth = g.in_channels * g.taps;
  const int64_t images = g.batch * g.groups;
  const bool pointwise = IsPointwise(g);
  const std::vector<ProductTile> tiles = CutIntoTiles(g.out_channels, g.output_area, depth);
  const int64_t cost = tiles[0].rows * tiles[0].columns * depth / 4;
  ParallelFor(std::ssize(tiles) * images, cost, [&](int64_t begin, int64_t end) {
    std::vector<In> columns;
    std::pair<int64_t, int64_t> unfolded = {-1, -1};  // The image and column that it holds.
    for (int64_t task = begin; task < end; ++task) {
      const int64_t image = task / std::ssize(tiles);
      const ProductTile& tile = tiles[task % tiles.size()];
      const In* x = data.x + image * g.in_channels * g.input_area;
      if (!pointwise && unfolded != std::pair(image, tile.column)) {
        unfolded = {image, tile.column};
        const Unfolding unfolding(g.window, g.input_sizes, g.output_sizes,
                                  {tile.column, tile.column + tile.columns});
        columns.assign(NumElements(Shape{depth, tile.columns}), In{0});
        for (int64_t c = 0; c < g.in_channels; ++c) {
          unfolding.Gather(x + c * g.input_area, columns.data() + c * unfolding.count());
        }
      }
      const int64_t filter = image % g.groups * g.out_channels + tile.row;
      Out* y = data.y + (image * g.out_channels + tile.row) * g.output_area + tile.column;
      Gemm<In>(tile.rows, tile.columns, depth, {data.weight + filter * depth, depth},
               pointwise ? MatrixView<In>{x + tile.column, g.input_area}
                         : MatrixView<In>{columns.data(), tile.columns},
               y, g.output_area);
      WithWidestVectors([&] {
        for (int64_t i = 0; i < tile.rows; ++i) {
          AddToEach(data.bias[filter + i], y + i * g.output_area, tile.columns);
        }
      });
    }
  });
}

// A filter that reads a single channel needs no product. Pad the plane and sort its elements by
// their phase within the stride: then each tap reads one contiguous stretch, whatever the rank.
struct PhasedPlane {
  Window phases;  // Unfolding by this window does the sorting.
  Shape grid;     // Each phase: the output, and a margin for the reach of the kernel.
  double count = 1;

  explicit PhasedPlane(const Window& window) {
    for (const WindowAxis& axis : window) {
      phases.push_back(
          {.kernel = axis.stride, .stride = axis.stride, .pad_before = axis.pad_before});
      grid.push_back(axis.output + (axis.kernel - 1) * axis.dilation / axis.stride);
      count *= static_cast<double>(grid.back()) * axis.stride;
    }
  }

  // Where the stretch of each tap starts.
  Ints TapOffsets(const Window& window) const {
    Ints offsets = {0};
    int64_t phase_step = static_cast<int64_t>(count);
    int64_t grid_step = NumElements(grid);
    for (size_t i = 0; i < window.size(); ++i) {
      const WindowAxis& axis = window[i];
      phase_step /= axis.stride;
      grid_step /= grid[i];
      for (int64_t offset : std::exchange(offsets, {})) {
        for (int64_t k = 0; k < axis.kernel; ++k) {
          const int64_t reach = k * axis.dilation;
          offsets.push_back(offset + reach % axis.stride * phase_step +
                            reach / axis.stride * grid_step);
        }
      }
    }
    return offsets;
  }
};

// Sums are kept in registers, this many at a time.
constexpr int64_t kBlock = 32;

// sums[i] = bias + the sum over t of weights[t] * plane[offsets[t] + i], for whole blocks of i.
template <typename In, typename Out>
void SumTaps(const In* plane, const Ints& offsets, const In* weights, Out bias, Out* sums,
             int64_t count) {
  for (int64_t start = 0; start < count; start += kBlock) {
    In totals[kBlock] = {};
    for (size_t t = 0; t < offsets.size(); ++t) {
      const In* stretch = plane + offsets[t] + start;
#pragma GCC unroll kBlock
      for (int64_t i = 0; i < kBlock; ++i) totals[i] += weights[t] * stretch[i];
    }
#pragma GCC unroll kBlock
    for (int64_t i = 0; i < kBlock; ++i) sums[start + i] = static_cast<Out>(totals[i]) + bias;
  }
}

template <typename In, typename Out>
void ConvolveDepthwise(const Geometry& g, const PhasedPlane& phased, Operands<In, Out> data) {
  const int64_t grid_area = NumElements(phased.grid);
  const Unfolding sorting(phased.phases, g.input_sizes, phased.grid, {0, grid_area});
  const Unfolding cropping(Window(g.window.size()), phased.grid, g.output_sizes,
                           {0, g.output_area});
  const Ints offsets = phased.TapOffsets(g.window);
  int64_t last_output = 0;
  for (size_t i = 0; i < phased.grid.size(); ++i) {
    last_output = last_output * phased.grid[i] + g.output_sizes[i] - 1;
  }
  const int64_t cost = g.out_channels * grid_area * g.taps / 2;
  ParallelFor(g.batch * g.groups, cost, [&](int64_t begin, int64_t end) {
    std::vector<In> plane(sorting.count() + kBlock);
    std::vector<Out> sums(grid_area + kBlock);
    WithWidestVectors([&] {
      for (int64_t image = begin; image < end; ++image) {
        sorting.Gather(data.x + image * g.input_area, plane.data());
        for (int64_t c = 0; c < g.out_channels; ++c) {
          const int64_t filter = image % g.groups * g.out_channels + c;
          SumTaps(plane.data(), offsets, data.weight + filter * g.taps, data.bias[filter],
                  sums.data(), last_output + 1);
          cropping.Gather(sums.data(), data.y + (image * g.out_channels + c) * g.output_area);
        }
      }
    });
  });
}

template <typename In, typename Out>
void ConvolveForward(const Geometry& g, Operands<In, Out> data) {
  constexpr int64_t kMostDepthwiseFilters = 4;
  if (g.in_channels == 1 && g.out_channels <= kMostDepthwiseFilters && g.taps <= kExactDepth) {
    const PhasedPlane phased(g.window);
    // A stride or a dilation far larger than the image would make the plane mostly padding.
    if (phased.count <= 16.0 * (g.input_area + g.output_area))
      return ConvolveDepthwise(g, phased, data);
  }
  ConvolveByProducts(g, data);
}

// Windows overlap, so threads share out the output channels and not the positions.
template <typename In, typename Out>
void ConvolveBackward(const Geometry& g, Operands<In, Out> data) {
  constexpr int64_t kTileRows = 256;
  constexpr int64_t kTileColumns = 512;
  const int64_t block = std::clamp<int64_t>(kTileRows / g.taps, 1, g.out_channels);
  const int64_t blocks = (g.out_channels + block - 1) / block;
  const int64_t filter_size = g.out_channels * g.taps;
  const int64_t cost = std::min(block * g.taps * g.in_channels, int64_t{1} << 20) * g.input_area;
  ParallelFor(g.batch * g.groups * blocks, cost, [&](int64_t begin, int64_t end) {
    std::vector<Out> columns;
    for (int64_t start = 0; start < g.input_area; start += kTileColumns) {
      const int64_t width = std::min(kTileColumns, g.input_area - start);
      const Unfolding unfolding(g.window, g.output_sizes, g.input_sizes, {start, start + width});
      columns.resize(block * unfolding.count());
      for (int64_t task = begin; task < end; ++task) {
        const int64_t image = task / blocks;
        const int64_t first = task % blocks * block;
        const int64_t channels = std::min(block, g.out_channels - first);
        const In* weight = data.weight + image % g.groups * g.in_channels * filter_size;
        Gemm<In>(channels * g.taps, width, g.in_channels,
                 {weight + first * g.taps, filter_size, true},
                 {data.x + image * g.in_channels * g.input_area + start, g.input_area},
                 columns.data(), width);
        for (int64_t c = 0; c < channels; ++c) {
          unfolding.Scatter(columns.data() + c * unfolding.count(),
                            data.y + (image * g.out_channels + first + c) * g.output_area);
        }
      }
    }
  });
  const int64_t channels = g.groups * g.out_channels;
  for (int64_t plane = 0; plane < g.batch * channels; ++plane) {
    AddToEach(data.bias[plane % channels], data.y + plane * g.output_area, g.output_area);
  }
}

Tensor Convolution(const Tensor& x, const Tensor& weight, const Tensor& bias, const Window& window,
                   int64_t groups, bool transposed) {
  const Geometry g = Measure(x, weight, window, groups, transposed);
  const int64_t channels = NumElements(Shape{groups, g.out_channels});
  const Shape shape = ImageShape(g.batch, channels, g.output_sizes);
  return WithProductTypes(x, weight, [&]<typename In, typename Out>(In, Out) {
    const Tensor images = x.As(DTypeOf<In>());
    const Tensor filters = weight.As(DTypeOf<In>());
    const Tensor addends = BiasOrZeros(bias, channels, DTypeOf<Out>());
    Tensor y = (transposed ? Tensor::Zeros : Tensor::Uninitialized)(DTypeOf<Out>(), shape);
    if (y.count() == 0) return y;
    const Operands<In, Out> data = {images.values<In>().data(), filters.values<In>().data(),
                                    addends.values<Out>().data(), y.mutable_values<Out>().data()};
    transposed ? ConvolveBackward(g, data) : ConvolveForward(g, data);
    return y;
  });
}

}  // namespace

Tensor Convolve(const Tensor& x, const Tensor& weight, const Tensor& bias, const Window& window,
                int64_t groups) {
  return Convolution(x, weight, bias, window, groups, /*transposed=*/false);
}

Tensor ConvolveTransposed(const Tensor& x, const Tensor& weight, const Tensor& bias,
                          const Window& window, int64_t groups) {
  return Convolution(x, weight, bias, window, groups, /*transposed=*/true);
}

Tensor ImageToColumns(const Tensor& x, const Window& window) {
  const Shape positions = CheckedOutputSizes(window, x.shape());
  const Shape image = SpatialSizes(x.shape());
  const int64_t rows = NumElements(Shape{x.size(1), NumElements(KernelSizes(window))});
  return InFloatLane(x, [&]<typename T>(const T* planes) {
    Tensor columns = Tensor::Zeros(DTypeOf<T>(), ImageShape(x.size(0), rows, positions));
    if (columns.count() == 0) return columns;
    const Unfolding unfolding(window, image, positions, {0, NumElements(positions)});
    for (int64_t i = 0; i < x.size(0) * x.size(1); ++i) {
      unfolding.Gather(planes + i * NumElements(image),
                       columns.mutable_values<T>().data() + i * unfolding.count());
    }
    return columns;
  });
}

Tensor ColumnsToImage(const Tensor& columns, const Window& window) {
  const Shape image = CheckedOutputSizes(window, columns.shape());
  const Shape positions = SpatialSizes(columns.shape());
  const int64_t taps = NumElements(KernelSizes(window));
  Require(columns.size(1) % taps == 0, columns.size(1), " rows do not make whole kernels of ", taps,
          " taps");
  return InFloatLane(columns, [&]<typename T>(const T* matrices) {
    Tensor y =
        Tensor::Zeros(DTypeOf<T>(), ImageShape(columns.size(0), columns.size(1) / taps, image));
    if (y.count() == 0) return y;
    const Unfolding unfolding(window, image, positions, {0, NumElements(positions)});
    for (int64_t i = 0; i < y.size(0) * y.size(1); ++i) {
      unfolding.Scatter(matrices + i * unfolding.count(),
                        y.mutable_values<T>().data() + i * NumElements(image));
    }
    return y;
  });
}

}  // namespace onnxferry::kernels
