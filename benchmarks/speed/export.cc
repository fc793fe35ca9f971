// The least C++ program that exports a model: export MODEL OUT.onnx

#include <iostream>

#include "api/onnxferry.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: export MODEL OUT.onnx\n";
    return 2;
  }
  const absl::Status status = onnxferry::Export(argv[1], argv[2]).status();
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
