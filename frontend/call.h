#pragma once

// How a source node reaches the plain function that translates it (on `Value`s) or computes it
// (on `Tensor`s).

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "core/error.h"
#include "frontend/attr_reader.h"
#include "frontend/source_graph.h"

namespace onnxferry {

// `Context` is whatever walks the graph. It can run a subgraph.
template <typename Operand, typename Context>
struct Call {
  const SourceGraph& graph;
  const SourceNode& node;
  std::span<const Operand> inputs;
  Context& context;
};

namespace bind_detail {

// Hands out a call's inputs and attributes, one parameter at a time.
template <typename Operand, typename Context>
class Arguments {
 public:
  explicit Arguments(const Call<Operand, Context>& call)
      : call_(call), rest_(call.inputs), read_(call.node.attributes, call.graph.attributes) {}

  template <typename Parameter>
  decltype(auto) Next() {
    using T = std::remove_cvref_t<Parameter>;
    if constexpr (std::is_same_v<T, Operand>) {
      Require(!rest_.empty(), "too few inputs: found ", call_.inputs.size());
      return Operand(Take(1)[0]);
    } else if constexpr (std::is_same_v<T, std::optional<Operand>>) {
      return rest_.empty() ? T() : T(Take(1)[0]);
    } else if constexpr (std::is_same_v<T, std::span<const Operand>>) {
      return Take(rest_.size());
    } else if constexpr (AttrStruct<T>) {
      T attrs;
      attrs.Read(read_);
      return attrs;
    } else if constexpr (std::is_same_v<T, SourceNode>) {
      return (call_.node);
    } else {
      return static_cast<Parameter>(call_.context);
    }
  }

  void RequireAllUsed() const {
    Require(rest_.empty(), "too many inputs: found ", call_.inputs.size());
    read_.RefuseUnread();
  }

 private:
  std::span<const Operand> Take(size_t count) {
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  const Call<Operand, Context>& call_;
  std::span<const Operand> rest_;
  AttrReader read_;
};

template <typename Operand, typename Context, typename Result, typename... Parameters>
std::vector<Operand> Invoke(Result (*function)(Parameters...), const Call<Operand, Context>& call) {
  Arguments<Operand, Context> arguments(call);
  // Braces evaluate from left to right.
  std::tuple<decltype(arguments.template Next<Parameters>())...> unpacked{
      arguments.template Next<Parameters>()...};
  arguments.RequireAllUsed();
  return {std::apply(function, unpacked)};
}

}  // namespace bind_detail

// Makes a table entry from a plain function, by its signature. The function returns one operand or
// a vector of them, and each parameter is one of these:
//
//   Operand                      the next input
//   std::optional<Operand>       the next input, if there is one
//   std::span<const Operand>     all remaining inputs
//   const SomeAttrs&             attributes; any that no struct reads are refused
//   const SourceNode&            the node itself, for its subgraphs
//   Context&                     the walker, to run subgraphs or to make values from nothing
template <auto Function, typename Operand, typename Context>
std::vector<Operand> Bind(const Call<Operand, Context>& call) {
  return bind_detail::Invoke(+Function, call);
}

// The table at the foot of one family's file.
template <typename Row>
struct Family {
  std::string_view framework;
  std::span<const Row> rows;
};

}  // namespace onnxferry
