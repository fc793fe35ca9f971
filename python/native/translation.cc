#include "python/native/translation.h"

#include <memory>
#include <utility>

#include <pybind11/stl.h>

#include "absl/cleanup/cleanup.h"
#include "onnx_emit/functions.h"
#include "onnx_emit/reductions.h"
#include "python/native/arrays.h"
#include "python/native/callbacks.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

// The call of a Python translator that this thread is in. Python may keep a Value for longer than
// its graph lives, so each one remembers its call.
thread_local std::shared_ptr<Builder*> current_call;

Builder& CurrentBuilder() {
  Require(current_call != nullptr, "values can be made only inside a translator");
  return **current_call;
}

struct Handle {
  Value value;
  std::optional<Size> size;  // Of a value that stands for a symbolic size.
  std::shared_ptr<Builder*> call = current_call;
};

const Handle& Unwrap(py::handle object) {
  const auto& handle = object.cast<const Handle&>();
  Require(handle.call == current_call, "a value is valid only in the call that made it");
  return handle;
}

template <typename T>
struct Argument {
  static T From(py::handle object) { return object.cast<T>(); }
};
template <>
struct Argument<Value> {
  static Value From(py::handle object) { return object.is_none() ? Value() : Unwrap(object).value; }
};
template <>
struct Argument<Size> {
  static Size From(py::handle object) {
    if (!py::isinstance<Handle>(object)) return object.cast<int64_t>();
    const Handle& handle = Unwrap(object);
    return handle.size ? *handle.size : SizeFrom(handle.value);
  }
};
template <>
struct Argument<Operand> {
  static Operand From(py::handle object) {
    if (py::isinstance<Handle>(object)) return Unwrap(object).value;
    if (py::isinstance<py::int_>(object)) return object.cast<int64_t>();
    return object.cast<double>();
  }
};
template <>
struct Argument<DType> {
  static DType From(py::handle object) { return ToDType(object.cast<std::string>()); }
};
template <>
struct Argument<Tensor> {
  static Tensor From(py::handle object) { return ToTensor(object).Clone(); }
};
template <typename T>
struct Argument<std::optional<T>> {
  static std::optional<T> From(py::handle object) {
    return object.is_none() ? std::optional<T>() : Argument<T>::From(object);
  }
};
template <typename T>
struct Argument<std::vector<T>> {
  static std::vector<T> From(py::handle sequence) {
    std::vector<T> items;
    for (py::handle item : sequence) items.push_back(Argument<T>::From(item));
    return items;
  }
};

py::object Wrap(Value value) { return py::cast(Handle{value}); }
py::object Wrap(const std::string& text) { return py::str(text); }
py::object Wrap(const Size& size) {
  if (size.known()) return py::int_(size.number());
  return py::cast(Handle{CurrentBuilder().Scalar(size), size});
}
template <typename T>
py::object Wrap(const std::vector<T>& items) {
  py::list list;
  for (const T& item : items) list.append(Wrap(item));
  return list;
}

using Function = py::object (*)(const py::args&);

template <typename Result, typename... Parameters>
py::object Invoke(Result (*function)(Parameters...), const py::args& arguments) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return Wrap(function(Argument<std::remove_cvref_t<Parameters>>::From(arguments[I])...));
  }(std::index_sequence_for<Parameters...>());
}

template <auto Target>
py::object Exposed(const py::args& arguments) {
  return Invoke(Target, arguments);
}

std::string DTypeName(Value x) { return ToString(x.dtype()); }
Sizes ShapeOf(Value x) { return x.shape(); }
Value Constant(const Tensor& array) { return CurrentBuilder().Constant(array); }
Value Count(const Size& count) { return Iota(CurrentBuilder(), count); }

Value Filled(DType dtype, const Sizes& shape, double number) {
  return Full(CurrentBuilder(), dtype, shape, number);
}

Value SliceAxis(Value x, int64_t axis, const std::optional<Size>& begin,
                const std::optional<Size>& end, int64_t step) {
  return Slice(x, {{axis, begin, end, step}});
}

using Plain = std::variant<int64_t, float, std::string, Ints, Floats, Strings>;

Values Node(const std::string& op, const Values& inputs, int outputs,
            const std::map<std::string, Plain>& given) {
  OnnxAttributes attributes;
  for (const auto& entry : given) {
    std::visit([&](const auto& value) { attributes.emplace_back(entry.first, value); },
               entry.second);
  }
  return EmitMany(op, inputs, outputs, std::move(attributes));
}

py::object Apply(const std::string& name, const py::args& arguments) {
  // clang-format off
  static const std::map<std::string, Function> functions = {
      {"dtype", Exposed<DTypeName>}, {"shape", Exposed<ShapeOf>}, {"constant", Exposed<Constant>},
      {"arange", Exposed<Count>}, {"full", Exposed<Filled>}, {"node", Exposed<Node>},
      {"add", Exposed<Add>}, {"sub", Exposed<Sub>}, {"mul", Exposed<Mul>}, {"div", Exposed<Div>},
      {"pow", Exposed<Pow>}, {"matmul", Exposed<MatMul>}, {"maximum", Exposed<Maximum>},
      {"minimum", Exposed<Minimum>}, {"equal", Exposed<Equal>}, {"less", Exposed<Less>},
      {"less_equal", Exposed<LessOrEqual>}, {"where", Exposed<Where>}, {"cast", Exposed<Cast>},
      {"exp", Exposed<Exp>}, {"log", Exposed<Log>}, {"sqrt", Exposed<Sqrt>}, {"tanh", Exposed<Tanh>},
      {"sin", Exposed<Sin>}, {"cos", Exposed<Cos>}, {"sum", Exposed<WrappingSum>},
      {"mean", Exposed<ReduceMean>}, {"max", Exposed<ReduceMaxOrNaN>},
      {"min", Exposed<ReduceMinOrNaN>}, {"reshape", Exposed<Reshape>},
      {"transpose", Exposed<Transpose>}, {"unsqueeze", Exposed<Unsqueeze>},
      {"expand", Exposed<Expand>}, {"concat", Exposed<Concat>}, {"gather", Exposed<Gather>},
      {"slice", Exposed<SliceAxis>}};
  // clang-format on
  return functions.at(name)(arguments);
}

py::object CallUser(const Shared& function, const py::object& inputs, const SourceNode& node) {
  py::dict attributes;
  for (const auto& [name, attribute] : node.attributes) {
    if (const auto* text = std::get_if<std::string>(&attribute)) attributes[py::str(name)] = *text;
  }
  return (*function)(inputs, attributes);
}

Values Translate(const Shared& function, const TranslatorCall& call) {
  const auto outer = std::exchange(current_call, std::make_shared<Builder*>(&call.context));
  const absl::Cleanup leave = [&] { current_call = outer; };
  return InPython([&] {
    const Values inputs(call.inputs.begin(), call.inputs.end());
    return Argument<Values>::From(CallUser(function, Wrap(inputs), call.node));
  });
}

Tensors Compute(const Shared& function, const ReferenceCall& call) {
  return InPython([&] {
    py::list arrays;
    for (const Tensor& input : call.inputs) arrays.append(ToArray(input));
    return Argument<Tensors>::From(CallUser(function, arrays, call.node));
  });
}

}  // namespace

void AddOperator(Options& options, const std::string& op, const py::object& translate,
                 const py::object& reference, int agreement) {
  CustomOperator& added = options.operators.emplace_back();
  added.op = op;
  added.translate = std::bind_front(Translate, Share(translate));
  if (!reference.is_none()) added.reference = std::bind_front(Compute, Share(reference));
  added.agreement = static_cast<Agreement>(agreement);
}

void BindTranslation(py::module_& module) {
  const py::class_<Handle> handle(module, "Handle");
  module.def("apply", Apply);
  module.def("add_operator", AddOperator);
}

}  // namespace onnxferry::python
