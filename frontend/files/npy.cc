#include "frontend/files/npy.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "core/stored_tensor.h"
#include "frontend/attr_reader.h"
#include "frontend/files/byte_cursor.h"

namespace onnxferry {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

struct Header {
  DType dtype = kFloat32;
  size_t element_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

// NumPy's kind and size: "f4". NumPy has no "b2", and writers that have bfloat16 use it for that.
std::string TypeCode(DType dtype) {
  const bool odd_one = dtype == kBool || dtype == kBFloat16;
  const char* kind = odd_one ? "b" : IsFloat(dtype) ? "f" : IsSignedInteger(dtype) ? "i" : "u";
  return absl::StrCat(kind, SizeOf(dtype));
}

void ParseDescriptor(const std::string& descriptor, Header& header) {
  header.big_endian = descriptor.starts_with('>');
  const std::string code = descriptor.empty() ? "" : descriptor.substr(1);
  std::uint32_t characters = 0;
  if (code.starts_with('U') && absl::SimpleAtoi(code.substr(1), &characters) && characters > 0) {
    header.dtype = kString;
    header.element_bytes = characters * sizeof(char32_t);
    return;
  }
  for (DType dtype : kAllDTypes) {
    if (dtype == kString || TypeCode(dtype) != code) continue;
    header.dtype = dtype;
    header.element_bytes = SizeOf(dtype);
    return;
  }
  Reject("the array's element type is ", descriptor,
         "; save plain numbers or strings, as array.astype(numpy.float32) gives");
}

// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
Header ParseHeader(std::string_view text) {
  const size_t open = text.find('{');
  const size_t close = text.rfind('}');
  Require(open < close && close != std::string_view::npos, "the NPY header is damaged");
  Attributes fields;
  for (std::string_view item : SplitTuple(text.substr(open + 1, close - open - 1))) {
    const size_t colon = item.find(':');
    Require(colon != std::string_view::npos, "the NPY header is damaged");
    std::string key;
    ParseAttribute(item.substr(0, colon), key);
    fields[key] = std::string(item.substr(colon + 1));
  }
  Header header;
  std::string descriptor;
  AttrReader(fields, fields)
      .Required("descr", descriptor)
      .Required("fortran_order", header.fortran_order)
      .Required("shape", header.shape);
  ParseDescriptor(descriptor, header);
  return header;
}

// The elements in row-major order, with their bytes in little-endian order.
std::string InNativeOrder(const Header& header, std::string_view stored) {
  std::string native(stored);
  const size_t width = header.element_bytes;
  if (header.fortran_order) {
    Ints strides(header.shape.size(), 1);
    for (int axis = std::ssize(strides) - 1; axis > 0; --axis) {
      strides[axis - 1] = strides[axis] * header.shape[axis];
    }
    for (size_t from = 0; from < stored.size() / width; ++from) {
      size_t to = 0;
      for (size_t axis = 0, rest = from; axis < strides.size(); rest /= header.shape[axis++]) {
        to += rest % header.shape[axis] * strides[axis];
      }
      stored.copy(&native[to * width], width, from * width);
    }
  }
  if (header.big_endian) {
    const size_t word = header.dtype == kString ? sizeof(char32_t) : width;
    for (auto at = native.begin(); at != native.end(); at += word) std::reverse(at, at + word);
  }
  return native;
}

// Paths are the standard library's one converter between encodings that is not deprecated.
template <typename To, typename From>
std::basic_string<To> Recoded(const std::basic_string<From>& text) {
  try {
    return std::filesystem::path(text).string<To>();
  } catch (const std::filesystem::filesystem_error&) {
    Reject("a string of the array is not valid Unicode");
  }
}

Tensor Decode(const Header& header, Bytes data) {
  if (header.fortran_order || header.big_endian)
    data = Bytes::Own(InNativeOrder(header, data.view));
  if (header.dtype != kString) return StoredTensor(header.dtype, header.shape, data);
  Tensor tensor = Tensor::Uninitialized(kString, header.shape);
  ByteCursor cursor(data.view);
  for (std::string& text : tensor.mutable_values<std::string>()) {
    std::u32string wide(header.element_bytes / sizeof(char32_t), 0);
    for (char32_t& character : wide) character = cursor.Read<char32_t>("text");
    wide.erase(wide.find_last_not_of(U'\0') + 1);
    text = Recoded<char>(wide);
  }
  return tensor;
}

std::string WithHeader(const std::string& code, const Shape& shape,
                       std::span<const std::byte> data) {
  std::string header =
      absl::StrCat("{'descr': '<", code, "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  // The format pads the header with spaces, so that the data starts at a multiple of 64.
  const size_t unpadded = kMagic.size() + 4 + header.size() + 1;
  header.append(-unpadded % 64, ' ').push_back('\n');
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file.append(header).append(reinterpret_cast<const char*>(data.data()), data.size());
}

std::string SerializeStrings(const Tensor& tensor) {
  std::vector<std::u32string> texts;
  size_t width = 1;
  for (const std::string& text : tensor.values<std::string>()) {
    width = std::max(width, texts.emplace_back(Recoded<char32_t>(text)).size());
  }
  std::u32string padded;
  for (const std::u32string& text : texts) padded.append(text).append(width - text.size(), 0);
  return WithHeader(absl::StrCat("U", width), tensor.shape(), std::as_bytes(std::span(padded)));
}

}  // namespace

bool IsNpy(std::string_view file) { return file.starts_with(kMagic); }

LazyTensor ParseNpy(const Bytes& file) {
  Require(IsNpy(file.view), "not a NumPy array; save it with numpy.save or numpy.savez");
  ByteCursor cursor(file.view);
  cursor.Take(kMagic.size(), "the NPY signature");
  const bool first_version = cursor.Take(2, "the NPY version")[0] == 1;
  const size_t header_bytes = first_version ? cursor.Read<std::uint16_t>("the header's length")
                                            : cursor.Read<std::uint32_t>("the header's length");
  const Header header = ParseHeader(cursor.Take(header_bytes, "the NPY header"));
  std::uint64_t data_bytes = 0;
  Require(!__builtin_mul_overflow(NumElements(header.shape), header.element_bytes, &data_bytes),
          "the array's size overflows");
  const Bytes data{cursor.Take(data_bytes, "array data"), file.owner};
  return {header.dtype, header.shape, [header, data] { return Decode(header, data); }};
}

std::string SerializeNpy(const Tensor& tensor) {
  if (tensor.dtype() == kString) return SerializeStrings(tensor);
  if (tensor.dtype() == kBFloat16) return SerializeNpy(tensor.As(kFloat32));
  return WithHeader(TypeCode(tensor.dtype()), tensor.shape(), tensor.bytes());
}

}  // namespace onnxferry
