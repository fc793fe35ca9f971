#include "onnx_emit/linalg/einsum.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/vectors.h"
#include "onnx_emit/layers.h"
#include "onnx_emit/reductions.h"

namespace onnxferry {
namespace {

// A letter is its own code. The axes under an ellipsis count back from -1, so that they broadcast.
using Labels = Ints;

Labels Parse(const std::string& text, int64_t unnamed) {
  const size_t dots = text.find("...");
  Labels labels;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == dots) {
      std::ranges::copy(AxisRange(-std::max<int64_t>(unnamed, 0), 0), std::back_inserter(labels));
      i += 2;
    } else {
      Require(absl::ascii_isalpha(text[i]), "cannot read the subscripts \"", text, "\"");
      labels.push_back(static_cast<unsigned char>(text[i]));
    }
  }
  return labels;
}

Labels Without(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int64_t label) { return std::ranges::count(others, label) > 0; });
  return labels;
}

Labels Among(const Labels& labels, const Labels& others) {
  return Without(labels, Without(labels, others));
}

// With no arrow, the result has the ellipsis and then the letters that occur once, in order.
Labels OutputLabels(const std::vector<std::string>& sides, const Labels& all) {
  const std::set<int64_t> distinct(all.begin(), all.end());
  Labels output;
  if (sides.size() == 1) {
    std::ranges::copy_if(distinct, std::back_inserter(output), [&](int64_t label) {
      return label < 0 || std::ranges::count(all, label) == 1;
    });
    return output;
  }
  output = Parse(sides[1], std::distance(distinct.begin(), distinct.lower_bound(0)));
  for (int64_t label : output) {
    Require(distinct.contains(label) && std::ranges::count(output, label) == 1, "the output \"",
            sides[1], "\" has a subscript that is new or repeated");
  }
  return output;
}

// A tensor with one label for each axis.
struct Term {
  Value value;
  Labels labels;

  Ints AxesOf(const Labels& wanted) const {
    Ints axes;
    for (int64_t label : wanted) axes.push_back(std::ranges::find(labels, label) - labels.begin());
    return axes;
  }
  Value Arranged(const Labels& order) const { return Transpose(value, AxesOf(order)); }
};

Term SummedDownTo(const Term& term, const Labels& needed) {
  return {WrappingSum(term.value, term.AxesOf(Without(term.labels, needed))),
          Among(term.labels, needed)};
}

// A symbolic size may turn out to be 1, and must then broadcast, so it is stretched at run time.
void StretchSymbolicAxes(std::vector<Term>& terms) {
  std::map<int64_t, Size> sizes;
  for (const auto& [x, labels] : terms) {
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      const Size own = x.size(axis);
      if (own == 1) continue;
      Size& size = sizes.try_emplace(labels[axis], own).first->second;
      const Size agreed = RequireEqual(own, size, "the size of a subscript");
      // Against a size of 1, one of 0 wins too.
      size = agreed.known() || own == size ? agreed : Min(Max(own, size), own * size);
    }
  }
  for (auto& [x, labels] : terms) {
    Sizes shape = x.shape();
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      if (shape[axis] != 1) shape[axis] = sizes.at(labels[axis]);
    }
    if (shape != x.shape()) x = Reshape(Expand(x, shape), shape);
  }
}

class Contraction {
 public:
  // Leaves out the axes of size 1, which broadcast, and takes the diagonal where a label repeats.
  void Add(Value x, const Labels& labels) {
    Labels kept;
    std::map<int64_t, Size> strides;
    Size stride = 1;
    bool repeats = false;
    for (int64_t axis = x.rank() - 1; axis >= 0; --axis) {
      const int64_t label = labels[axis];
      Size& size = sizes_.try_emplace(label, 1).first->second;
      if (x.size(axis) == 1) continue;
      size = x.size(axis);
      repeats |= strides.contains(label);
      if (!strides.contains(label)) kept.insert(kept.begin(), label);
      strides[label] = strides[label] + stride;
      stride = stride * size;
    }
    if (repeats) {
      Value positions = x.builder().Scalar(0);
      for (int64_t label : kept) {
        positions = Unsqueeze(positions, {-1}) + Iota(x.builder(), sizes_[label]) * strides[label];
      }
      x = Gather(Reshape(x, {x.count()}), positions);
    }
    terms_.push_back({Reshape(x, SizesOf(kept)), kept});
  }

  Value Into(const Labels& output) const {
    Term result = terms_[0];
    for (size_t i = 1; i < terms_.size(); ++i) {
      Labels needed = output;
      for (size_t k = i + 1; k < terms_.size(); ++k) needed = Joined(needed, terms_[k].labels);
      result = Multiplied(SummedDownTo(result, Joined(needed, terms_[i].labels)),
                          SummedDownTo(terms_[i], Joined(needed, result.labels)), needed);
    }
    result = SummedDownTo(result, output);
    return Reshape(result.Arranged(Among(output, result.labels)), SizesOf(output));
  }

 private:
  Sizes SizesOf(const Labels& labels) const {
    Sizes sizes;
    for (int64_t label : labels) sizes.push_back(sizes_.at(label));
    return sizes;
  }

  Term Multiplied(const Term& a, const Term& b, const Labels& needed) const {
    const Labels shared = Among(a.labels, b.labels);
    const Labels batch = Among(shared, needed);
    const Labels depth = Without(shared, needed);
    const Labels rows = Without(a.labels, shared);
    const Labels columns = Without(b.labels, shared);
    auto matrices = [&](const Term& term, const Labels& down, const Labels& across) {
      Sizes shape = SizesOf(batch);
      shape.insert(shape.end(), {Product(SizesOf(down)), Product(SizesOf(across))});
      return Reshape(term.Arranged(Joined(Joined(batch, down), across)), shape);
    };
    const Value left = matrices(a, rows, depth);
    const Value right = matrices(b, depth, columns);
    const Labels labels = Joined(Joined(batch, rows), columns);
    return {Reshape(depth.empty() ? left * right : MatMul(left, right), SizesOf(labels)), labels};
  }

  std::vector<Term> terms_;
  std::map<int64_t, Size> sizes_;
};

}  // namespace

Value Einsum(const std::string& equation, std::span<const Value> operands) {
  const std::vector<std::string> sides =
      absl::StrSplit(absl::StrReplaceAll(equation, {{" ", ""}}), absl::MaxSplits("->", 1));
  const std::vector<std::string> texts = absl::StrSplit(sides[0], ',');
  RequireEqual(operands.size(), texts.size(), "the number of operands");
  std::vector<Term> terms;
  Labels all;
  for (size_t i = 0; i < texts.size(); ++i) {
    const int64_t letters = std::ranges::count_if(texts[i], absl::ascii_isalpha);
    const Labels labels = Parse(texts[i], operands[i].rank() - letters);
    RequireRank(operands[i], std::ssize(labels), "the operand \"" + texts[i] + "\"");
    terms.push_back({WidenHalf(operands[i]), labels});
    all = Joined(all, labels);
  }
  StretchSymbolicAxes(terms);
  Contraction contraction;
  for (const auto& [x, labels] : terms) contraction.Add(x, labels);
  return Cast(contraction.Into(OutputLabels(sides, all)), operands[0].dtype());
}

}  // namespace onnxferry
