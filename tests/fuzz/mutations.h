#pragma once

// Changes that keep an input well-formed, so that it gets past the parser to the operators.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <random>
#include <string>

namespace onnxferry::fuzz {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  size_t Below(size_t count) { return engine_() % count; }
  auto& OneOf(auto& items) { return *std::next(std::begin(items), Below(std::size(items))); }
  // Next to `number`, small, or at the edge of a type.
  int64_t InPlaceOf(int64_t number);

 private:
  std::mt19937 engine_;
};

// Changes, repeats or drops one number or word of the text.
void MutateText(std::string& text, Dice& dice);

// For LLVMFuzzerCustomMutator: applies `mutate` to the file at `index` of the input, up to three
// times. Now and then it leaves the input to libFuzzer's own mutations of bytes.
size_t MutateFile(uint8_t* data, size_t size, size_t max_size, unsigned seed, size_t index,
                  const std::function<void(std::string&, Dice&)>& mutate);

}  // namespace onnxferry::fuzz
