#pragma once

#include <optional>

#include "core/error.h"
#include "frontend/attr_reader.h"

namespace onnxferry::mxnet {

// Reads a list that every node of its kind has, unless Gluon 2 saved it.
inline AttrReader& ReadSavedPlaces(AttrReader& read, std::string_view name, Ints& places) {
  std::optional<Ints> saved;
  read(name, saved);
  if (!saved) {
    Refuse(
        "Gluon 2 saves control flow without its attributes, so that not even MXNet can load this",
        " file; write the steps out in Python, and export again");
  }
  places = *saved;
  return read;
}

// The node's inputs are the sequences, the states and the rest. Each list gives their positions
// among the body's inputs. The body's outputs are the rows to stack, and then the states.
struct ForeachAttrs {
  int64_t num_out_data = 0;
  Ints in_data_locs;
  Ints in_state_locs;
  Ints remain_locs;
  // In MXNet 2.0, which of the body's new states each state input takes. Otherwise, each its own.
  std::optional<Ints> in_state_index;

  void Read(AttrReader& read) {
    ReadSavedPlaces(read, "in_data_locs", in_data_locs).Required("num_out_data", num_out_data);
    read.Required("in_state_locs", in_state_locs).Required("remain_locs", remain_locs);
    read("in_state_index", in_state_index).Ignore({"num_args", "num_outputs"});
  }
};

// The subgraphs are the condition and the body. Their lists point the other way: they give the
// input of the node that feeds each input of the subgraph.
struct WhileLoopAttrs {
  int64_t num_out_data = 0;
  int64_t max_iterations = 0;
  Ints cond_input_locs;
  Ints func_input_locs;
  Ints func_var_locs;  // The input of the body that each new state replaces.

  void Read(AttrReader& read) {
    ReadSavedPlaces(read, "cond_input_locs", cond_input_locs);
    read.Required("num_out_data", num_out_data).Required("max_iterations", max_iterations);
    read.Required("func_input_locs", func_input_locs);
    read.Required("func_var_locs", func_var_locs).Ignore({"num_args", "num_outputs"});
  }
};

// The subgraphs are the condition and the two branches, with lists as for a while loop.
struct CondAttrs {
  Ints cond_input_locs;
  Ints then_input_locs;
  Ints else_input_locs;

  void Read(AttrReader& read) {
    ReadSavedPlaces(read, "cond_input_locs", cond_input_locs);
    read.Required("then_input_locs", then_input_locs);
    read.Required("else_input_locs", else_input_locs).Ignore({"num_args", "num_outputs"});
  }
};

// All of them are about how MXNet schedules the subgraph.
struct CachedOpAttrs {
  static void Read(AttrReader& read) {
    read.Ignore({"static_alloc", "static_shape", "inline_limit", "forward_bulk_size",
                 "backward_bulk_size", "data_indices", "param_indices", "is_dynamic"});
  }
};

}  // namespace onnxferry::mxnet
