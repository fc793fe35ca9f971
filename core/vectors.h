#pragma once

#include <type_traits>
#include <vector>

namespace onnxferry {

template <typename T>
std::vector<T> Joined(std::vector<T> front, const std::type_identity_t<std::vector<T>>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

}  // namespace onnxferry
