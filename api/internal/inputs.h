#pragma once

// What the caller says of a model's inputs: their shapes and types, and arrays to feed them.

#include <string>

#include "api/options.h"

namespace onnxferry {

// The names of the inputs that the outputs need, in order.
Strings InputNames(const SourceGraph& graph);

// Rejects a name that is not among `names`. An empty one stands for the only input, for `what`.
std::string InputNamed(const std::string& name, const Strings& names, const std::string& what);

// Makes a parameter of that name an input. Rejects one that has weights.
void PromoteToInput(SourceGraph& graph, const std::string& name);

// Sets an input's dims and dtype. Returns the input's name, which `spec` may leave out.
std::string ApplyInputSpec(SourceGraph& graph, const InputSpec& spec);

// One array for each of `names`, in their order. Arrays under one of the `unused` names are
// dropped; any other is rejected.
NamedTensors MatchArrays(const NamedTensors& arrays, const Strings& names,
                         const Strings& unused = {});
NamedTensors MatchArrays(const NamedTensors& arrays, const SourceGraph& graph);

// The sample, matched to the graph, gives each input its rank and suggests its sizes. It gives the
// type too, but for the inputs named in `typed`, and for floats of another width than the weights.
// Returns a note on each type that it changed.
Strings AdoptSample(SourceGraph& graph, const NamedTensors& sample, const Strings& typed);

// One array for each output of the graph, or none where it was not saved. Arrays without names of
// their own stand for the outputs in order.
Tensors MatchOutputs(const NamedTensors& arrays, const SourceGraph& graph);

// Floats may round. Rejects a value that an input of integers or booleans cannot hold.
Tensor ConvertedFor(const std::string& input, const Tensor& array, DType dtype);

// Converts a matched sample to the types of the inputs. Rejects a shape that they do not take.
NamedTensors FitSample(const SourceGraph& graph, NamedTensors sample);

}  // namespace onnxferry
