#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/tensor.h"

namespace onnxferry {

// How the inputs and outputs of a file differ from the model's. Names are the model's own, and an
// empty one stands for its only input. Shapes, types and samples are given as the file takes them.
struct Boundary {
  std::map<std::string, std::string> renames;
  std::set<std::string> channels_last;  // These inputs are NHWC in the file.
  // The file computes (x - mean) / std. Each has one number, or one for each channel.
  std::map<std::string, std::vector<double>> mean, std;
  // These are no inputs of the file. A scalar fills whatever shape the other inputs imply.
  std::map<std::string, Tensor> constants;

  bool empty() const {
    return renames.empty() && channels_last.empty() && mean.empty() && std.empty() &&
           constants.empty();
  }
};

}  // namespace onnxferry
