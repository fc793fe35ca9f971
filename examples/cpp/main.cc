// Exports a model of one input, with a free batch size: export_example MODEL OUT.onnx

#include <iostream>

#include <onnxferry/onnxferry.h>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: export_example MODEL OUT.onnx\n";
    return 2;
  }
  onnxferry::Options options;
  options.inputs = {{.name = "data", .dims = onnxferry::Dims{"N", 1, 24, 24}}};

  const absl::StatusOr<onnxferry::Report> report = onnxferry::Export(argv[1], argv[2], options);
  if (!report.ok()) {
    std::cerr << report.status().message() << "\n";
    return 1;
  }
  std::cout << Render(*report, onnxferry::Format::kText);
}
