#include "runtime_check/kernels/einsum.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/error.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/reduce.h"

namespace onnxferry::kernels {
namespace {

// One character names each axis. The axes under an ellipsis get codes below those of the letters.
using Labels = std::string;

bool Has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

// Each label that passes the test, once, in the order of first appearance.
template <typename Test>
Labels Distinct(const Labels& labels, const Test& test) {
  Labels found;
  for (char label : labels) {
    if (!Has(found, label) && test(label)) found += label;
  }
  return found;
}

// Ellipses broadcast, so their codes count from the right.
Labels EllipsisLabels(int64_t rank) {
  Labels labels;
  for (int64_t code = rank; code > 0; --code) labels += static_cast<char>(code);
  return labels;
}

Labels ReadLabels(const std::string& text, int64_t ellipsis_rank) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits("...", 1));
  for (const std::string& part : parts) {
    Require(std::ranges::all_of(part, absl::ascii_isalpha), "cannot read the term \"", text, "\"");
  }
  return absl::StrJoin(parts, EllipsisLabels(ellipsis_rank));
}

struct Term {
  Tensor tensor;
  Labels labels;
};

class Contraction {
 public:
  Contraction(const std::string& spaced, std::span<const Tensor> operands) {
    const std::string equation = absl::StrReplaceAll(spaced, {{" ", ""}});
    const std::vector<std::string> sides = absl::StrSplit(equation, absl::MaxSplits("->", 1));
    const std::vector<std::string> texts = absl::StrSplit(sides[0], ',');
    Require(texts.size() == operands.size(), "equation \"", equation, "\" does not have ",
            operands.size(), " operands");
    Labels all;
    int64_t ellipsis_rank = 0;
    for (size_t i = 0; i < texts.size(); ++i) {
      const Tensor& x = operands[i];
      const int64_t unnamed = x.rank() - std::ranges::count_if(texts[i], absl::ascii_isalpha);
      AddTerm({IsFloat(x.dtype()) ? Widened(x) : x, ReadLabels(texts[i], unnamed)});
      ellipsis_rank = std::max(ellipsis_rank, unnamed);
      all += terms_.back().labels;
    }
    if (sides.size() == 2) {
      output_ = ReadLabels(sides[1], ellipsis_rank);
      Require(Distinct(output_, [&](char label) { return Has(all, label); }) == output_,
              "the output of \"", equation, "\" has a label that is new or repeated");
    } else {
      std::ranges::sort(all);
      output_ = EllipsisLabels(ellipsis_rank) + Distinct(all, [&](char label) {
                  return absl::ascii_isalpha(label) && std::ranges::count(all, label) == 1;
                });
    }
  }

  // Multiplies from left to right, and sums over each label as soon as nothing else needs it.
  Tensor Run() const {
    Term result = terms_[0];
    for (size_t i = 1; i < terms_.size(); ++i) {
      Labels needed = output_;
      for (size_t later = i + 1; later < terms_.size(); ++later) needed += terms_[later].labels;
      result = Contract(SumDown(result, needed + terms_[i].labels),
                        SumDown(terms_[i], needed + result.labels), needed);
    }
    return Arrange(SumDown(result, output_), output_);
  }

 private:
  void AddTerm(const Term& term) {
    const Shape& shape = term.tensor.shape();
    if (term.labels.size() != shape.size()) {
      Reject("a term of ", term.labels.size(), " labels does not suit shape ", ToString(shape));
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      int64_t& size = sizes_.try_emplace(term.labels[axis], 1).first->second;
      size = BroadcastShapes({size}, {shape[axis]})[0];
    }
    terms_.push_back(term);
  }

  Shape SizesOf(const Labels& labels) const {
    Shape shape;
    for (char label : labels) shape.push_back(sizes_.at(label));
    return shape;
  }

  // The term with its axes in this order: broadcast, and on the diagonal where a label repeats.
  Tensor Arrange(const Term& term, const Labels& order) const {
    const Shape& shape = term.tensor.shape();
    const Ints own = StridesOf(shape);
    Ints strides(order.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 1) strides[order.find(term.labels[axis])] += own[axis];
    }
    return StridedView(term.tensor, SizesOf(order), strides).ToTensor();
  }

  Term SumDown(const Term& term, const Labels& needed) const {
    const Labels kept = Distinct(term.labels, [&](char label) { return Has(needed, label); });
    const Labels summed = Distinct(term.labels, [&](char label) { return !Has(needed, label); });
    if (summed.empty()) return term;
    return {Reduce(Arrange(term, summed + kept), Reduction::kSum, AllAxes(std::ssize(summed)),
                   /*keep_dims=*/false),
            kept};
  }

  Term Contract(const Term& a, const Term& b, const Labels& needed) const {
    const Labels shared = Distinct(a.labels, [&](char label) { return Has(b.labels, label); });
    const Labels batch = Distinct(shared, [&](char label) { return Has(needed, label); });
    const Labels depth = Distinct(shared, [&](char label) { return !Has(needed, label); });
    const Labels rows = Distinct(a.labels, [&](char label) { return !Has(shared, label); });
    const Labels columns = Distinct(b.labels, [&](char label) { return !Has(shared, label); });
    auto matrices = [&](const Term& term, const Labels& down, const Labels& across) {
      return Arrange(term, batch + down + across)
          .Reshaped({NumElements(SizesOf(batch)), NumElements(SizesOf(down)),
                     NumElements(SizesOf(across))});
    };
    const Labels labels = batch + rows + columns;
    const Tensor product = MatMul(matrices(a, rows, depth), matrices(b, depth, columns));
    return {product.As(a.tensor.dtype()).Reshaped(SizesOf(labels)), labels};
  }

  std::vector<Term> terms_;
  std::map<char, int64_t> sizes_;
  Labels output_;
};

}  // namespace

Tensor Einsum(const std::string& equation, std::span<const Tensor> operands) {
  const Tensor result = Contraction(equation, operands).Run();
  return result.As(operands[0].dtype());
}

}  // namespace onnxferry::kernels
