// Many calls at once. The threads start before anything else has run, so that they also meet in
// whatever is filled on first use.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <latch>
#include <map>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/onnxferry.h"
#include "tests/cpp/frontend/mxnet_files.h"
#include "tests/cpp/support/scratch_folder.h"

namespace onnxferry {
namespace {

namespace fs = std::filesystem;

constexpr int kThreads = 12;

struct Job {
  Model model;
  Options options;
};

// A float32 convolution of `filters` outputs that oneDNN's backend runs in int8.
SavedModel QuantizedConvolution(int64_t filters) {
  const std::string convolution = mxnet::Symbol(
      {{"x"},
       {"w"},
       {"conv",
        "Convolution",
        {0, 1},
        {{"kernel", "(3,3)"}, {"num_filter", std::to_string(filters)}, {"no_bias", "True"}}}});
  const std::string graph = absl::StrCat(R"({"nodes": [
    {"op": "null", "name": "data", "inputs": []},
    {"op": "_contrib_quantize_v2", "name": "entry", "inputs": [[0, 0]],
     "attrs": {"out_type": "int8", "min_calib_range": "-3", "max_calib_range": "3"}},
    {"op": "null", "name": "weight", "inputs": []},
    {"op": "_sg_mkldnn_conv", "name": "conv", "inputs": [[1, 0], [2, 0], [1, 1], [1, 2]],
     "attrs": {"quantized": "true", "min_calib_range": "-9", "max_calib_range": "9"},
     "subgraphs": [)",
                                         convolution, R"(]},
    {"op": "_contrib_dequantize", "name": "exit", "inputs": [[3, 0], [3, 1], [3, 2]]}],
    "heads": [[4, 0]], "attrs": {"mxnet_version": ["int", 10901]}})");
  constexpr int64_t kChannels = 8, kSide = 3;
  std::string weight = mxnet::Packed(0xF993FAC9, 0, 4, filters, kChannels, kSide, kSide, 1, 0, 0);
  for (int i = 0; i < filters * kChannels * kSide * kSide; ++i) {
    weight += mxnet::Packed(static_cast<float>(i * 7 % 23 - 11) / 50);
  }
  return {Bytes::Own(graph), Bytes::Own(mxnet::ArrayList({{"arg:weight", weight}}))};
}

std::vector<Job> Jobs() {
  const auto with_input = [](const char* input, bool external_data) {
    return Options{.inputs = {ParseInputSpec(input)}, .external_data = external_data};
  };
  return {
      // Large enough for the kernels to share out their loops.
      {fs::path("examples/shapes"), with_input("2,1,128,128", true)},
      {mxnet::Recorded("translator"), {}},  // Loops and a branch.
      {mxnet::Recorded("ssd"), {.opset = 13}},
      {mxnet::Recorded("amp-float16"), {.opset = 21}},
      {QuantizedConvolution(16), with_input("N,8,12,12", true)},
      {QuantizedConvolution(24), with_input("N,8,12,12", true)},
  };
}

void OnManyThreads(const std::function<void(int)>& work) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      work(i);
    });
  }
}

using Files = std::map<std::string, std::string>;

Files FilesIn(const ScratchFolder& folder) {
  Files files;
  for (const fs::path& file : fs::directory_iterator(folder.path())) {
    files[file.filename()] = Bytes::Map(file).view;
  }
  return files;
}

std::vector<Files> SerialExports(const std::vector<Job>& jobs) {
  std::vector<Files> exports;
  for (const auto& [model, options] : jobs) {
    const ScratchFolder folder;
    EXPECT_EQ(Export(model, folder / "net.onnx", options).status(), absl::OkStatus());
    exports.push_back(FilesIn(folder));
  }
  return exports;
}

TEST(Threads, ExportAndCheckAsOneThreadDoes) {
  const std::vector<Job> jobs = Jobs();
  const std::vector<ScratchFolder> folders(kThreads);
  OnManyThreads([&](int i) {
    const auto& [model, options] = jobs[i % jobs.size()];
    EXPECT_EQ(Export(model, folders[i] / "net.onnx", options).status(), absl::OkStatus());
    EXPECT_EQ(Check(model, folders[i] / "net.onnx").status(), absl::OkStatus());
  });
  const std::vector<Files> serial = SerialExports(jobs);
  for (int i = 0; i < kThreads; ++i) {
    EXPECT_TRUE(FilesIn(folders[i]) == serial[i % jobs.size()]) << "thread " << i;
  }
}

TEST(Threads, LeaveOneWholeExportAtOnePath) {
  std::vector<Job> jobs = Jobs();
  for (Job& job : jobs) job.options.check = false;  // So that the commits come close together.
  const ScratchFolder folder;
  std::vector<Files> results;
  for (int round = 0; round < 5; ++round) {
    OnManyThreads([&](int i) {
      const auto& [model, options] = jobs[i % jobs.size()];
      EXPECT_EQ(Export(model, folder / "net.onnx", options).status(), absl::OkStatus());
    });
    results.push_back(FilesIn(folder));
  }
  const std::vector<Files> serial = SerialExports(jobs);
  for (const Files& result : results) EXPECT_EQ(std::ranges::count(serial, result), 1);
}

}  // namespace
}  // namespace onnxferry
