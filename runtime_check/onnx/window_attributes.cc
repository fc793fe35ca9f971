#include "runtime_check/onnx/window_attributes.h"

#include <algorithm>
#include <string>

namespace onnxferry {
namespace {

using kernels::Window;
using kernels::WindowAxis;

Ints ReadList(const OpCall& call, const char* name, size_t count, int64_t fallback) {
  Ints values = call.IntList(name, Ints(count, fallback));
  Require(values.size() == count, name, " has ", values.size(), " values, but needs ", count);
  return values;
}

// Everything but the output sizes and automatic padding.
Window ReadExplicitWindow(const OpCall& call, const Shape& input, const Ints& kernel) {
  const size_t rank = kernel.size();
  const Ints strides = ReadList(call, "strides", rank, 1);
  const Ints dilations = ReadList(call, "dilations", rank, 1);
  const bool is_unpadded = call.String("auto_pad", "NOTSET") == "VALID";
  const Ints pads = is_unpadded ? Ints(2 * rank) : ReadList(call, "pads", 2 * rank, 0);
  Require(std::ranges::all_of(pads, [](int64_t pad) { return pad >= 0; }), "a pad is negative");
  Window window;
  for (size_t i = 0; i < rank; ++i) {
    window.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]});
  }
  kernels::CheckedOutputSizes(window, input);
  return window;
}

std::string ReadAutoPad(const OpCall& call) {
  std::string mode = call.String("auto_pad", "NOTSET");
  Require(mode == "NOTSET" || mode == "VALID" || mode == "SAME_UPPER" || mode == "SAME_LOWER",
          "unknown auto_pad \"", mode, "\"");
  return mode;
}

int64_t Reach(const WindowAxis& axis) { return (axis.kernel - 1) * axis.dilation + 1; }

void SharePadding(WindowAxis& axis, int64_t total, bool more_after) {
  axis.pad_before = more_after ? total / 2 : total - total / 2;
  axis.pad_after = total - axis.pad_before;
}

}  // namespace

Window ReadWindow(const OpCall& call, const Shape& input, const Ints& kernel) {
  Window window = ReadExplicitWindow(call, input, kernel);
  const std::string auto_pad = ReadAutoPad(call);
  for (size_t i = 0; i < window.size(); ++i) {
    WindowAxis& axis = window[i];
    const int64_t size = input[i + 2];
    if (auto_pad.starts_with("SAME")) {
      axis.output = (size + axis.stride - 1) / axis.stride;
      const int64_t total = (axis.output - 1) * axis.stride + Reach(axis) - size;
      SharePadding(axis, std::max<int64_t>(total, 0), auto_pad == "SAME_UPPER");
      continue;
    }
    const bool ceil = call.Flag("ceil_mode");
    const int64_t slack =
        size + axis.pad_before + axis.pad_after - Reach(axis) + (ceil ? axis.stride - 1 : 0);
    if (slack < 0) {
      Reject("kernel ", ToString(kernel), " reaches past the padded input ", ToString(input));
    }
    axis.output = slack / axis.stride + 1;
    // Rounding up never adds a window that starts beyond the image.
    if (ceil && (axis.output - 1) * axis.stride >= size + axis.pad_before) --axis.output;
  }
  return window;
}

Window ReadTransposedWindow(const OpCall& call, const Shape& input, const Ints& kernel) {
  Window window = ReadExplicitWindow(call, input, kernel);
  const std::string auto_pad = ReadAutoPad(call);
  const Ints extra = ReadList(call, "output_padding", window.size(), 0);
  const Ints wanted = call.IntList("output_shape");
  Require(wanted.empty() || wanted.size() == window.size() || wanted.size() == input.size(),
          "output_shape has ", wanted.size(), " values, but needs ", window.size());
  for (size_t i = 0; i < window.size(); ++i) {
    WindowAxis& axis = window[i];
    const int64_t size = input[i + 2];
    const int64_t full = (size - 1) * axis.stride + Reach(axis) + extra[i];
    if (wanted.empty() && !auto_pad.starts_with("SAME")) {
      axis.output = full - axis.pad_before - axis.pad_after;
      continue;
    }
    axis.output = wanted.empty() ? size * axis.stride : wanted[wanted.size() - window.size() + i];
    SharePadding(axis, std::max<int64_t>(full - axis.output, 0), auto_pad == "SAME_UPPER");
  }
  return window;
}

Ints KernelOf(const OpCall& call, const Tensor& weight) {
  if (weight.rank() < 3) {
    Reject("the weight needs 3 or more axes, but is ", ToString(weight.type()));
  }
  return call.IntList("kernel_shape", {weight.shape().begin() + 2, weight.shape().end()});
}

}  // namespace onnxferry
