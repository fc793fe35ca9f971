#include "frontend/mxnet/params.h"

#include "core/stored_tensor.h"
#include "frontend/files/archive.h"
#include "frontend/files/arrays.h"
#include "frontend/files/byte_cursor.h"
#include "frontend/files/in_context.h"
#include "frontend/files/npy.h"
#include "frontend/mxnet/node_facts.h"
#include "frontend/mxnet/sparse.h"

namespace onnxferry::mxnet {
namespace {

constexpr std::string_view kListMagic("\x12\x01\0\0\0\0\0\0", 8);

// The first word of a record. In the oldest files it is the rank instead.
constexpr std::uint32_t kWideShapeRecord = 0xF993FAC8;
constexpr std::uint32_t kStorageTypeRecord = 0xF993FAC9;
constexpr std::uint32_t kNumpyShapeRecord = 0xF993FACA;

constexpr int32_t kDense = 0;
constexpr int32_t kRowSparse = 1;
constexpr int32_t kCompressedRows = 2;

void Add(Params& params, std::string name, LazyTensor array) {
  if (name.starts_with("arg:") || name.starts_with("aux:")) name.erase(0, 4);
  params.insert_or_assign(std::move(name), std::move(array));
}

struct TensorHeader {
  DType dtype = kFloat32;
  Shape shape;
};

class ListParser {
 public:
  explicit ListParser(const Bytes& file) : cursor_(file.view), owner_(file.owner) {}

  Params Parse() && {
    cursor_.Take(kListMagic.size() + 8, "the file's header");
    const auto count = cursor_.Read<uint64_t>("the number of arrays");
    std::map<uint64_t, LazyTensor> arrays;
    for (uint64_t i = 0; i < count; ++i) {
      const auto array =
          InContext(absl::StrCat("array ", i + 1, " of ", count), [&] { return ReadRecord(); });
      if (array) arrays.emplace(i, *array);
    }

    const auto name_count = cursor_.Read<uint64_t>("the number of names");
    Require(name_count == 0 || name_count == count, "the file is damaged: it has ", count,
            " arrays but ", name_count, " names");
    Params params;
    for (uint64_t i = 0; i < count; ++i) {
      std::string name = name_count == 0 ? absl::StrCat("arr_", i) : ReadName();
      if (arrays.contains(i)) Add(params, std::move(name), arrays[i]);
    }
    return params;
  }

 private:
  std::string ReadName() {
    return std::string(cursor_.Take(cursor_.Read<uint64_t>("a name's length"), "a name"));
  }

  template <typename Size>
  Shape ReadSizes(int64_t rank) {
    Require(rank >= 0 && rank <= kMaxRank, "the file is damaged: found the rank ", rank);
    Shape shape(rank);
    for (int64_t& size : shape) size = cursor_.Read<Size>("a shape");
    return shape;
  }

  // An unknown rank reads as one unknown size.
  Shape ReadShape() {
    const auto rank = cursor_.Read<int32_t>("a rank");
    return rank == -1 ? Shape{-1} : ReadSizes<int64_t>(rank);
  }

  DType ReadDType() {
    const auto code = cursor_.Read<int32_t>("an element type");
    const std::optional<DType> dtype = DTypeNumbered(code);
    if (!dtype) Reject("the element type ", code, " is not one of MXNet's");
    return *dtype;
  }

  LazyTensor ReadElements(const TensorHeader& header) {
    const int64_t size = NumElements(header.shape) * SizeOf(header.dtype);
    const Bytes data{cursor_.Take(size, "array data"), owner_};
    data.Evict();  // Reading the header brought some of it in.
    return {header.dtype, header.shape,
            [=] { return StoredTensor(header.dtype, header.shape, data); }};
  }

  // Gives nothing for a record that stands for an array that was never allocated.
  std::optional<LazyTensor> ReadRecord() {
    const auto tag = cursor_.Read<std::uint32_t>("a record's version");
    const bool has_storage_type = tag == kStorageTypeRecord || tag == kNumpyShapeRecord;
    const int32_t storage = has_storage_type ? cursor_.Read<int32_t>("a storage type") : kDense;
    Require(storage >= kDense && storage <= kCompressedRows, "the storage type ", storage,
            " is not one of MXNet's");
    // MXNet may write the shape of the stored values before it has computed them. Like MXNet, we
    // count the values by their indices instead.
    if (storage != kDense) ReadShape();
    const Shape shape =
        has_storage_type || tag == kWideShapeRecord ? ReadShape() : ReadSizes<std::uint32_t>(tag);
    if (tag == kNumpyShapeRecord ? std::ranges::count(shape, -1) > 0 : shape.empty()) {
      return std::nullopt;
    }
    cursor_.Take(8, "a device");
    const DType dtype = ReadDType();
    if (storage == kDense) return ReadElements({dtype, shape});
    return storage == kRowSparse ? ReadRowSparse(dtype, shape) : ReadCompressedRows(dtype, shape);
  }

  LazyTensor ReadRowSparse(DType dtype, const Shape& shape) {
    const TensorHeader rows{ReadDType(), ReadShape()};
    Shape stored_shape = shape;
    if (!shape.empty()) stored_shape[0] = NumElements(rows.shape);
    const LazyTensor values = ReadElements({dtype, stored_shape});
    return FromRowSparse(shape, values, ReadElements(rows));
  }

  LazyTensor ReadCompressedRows(DType dtype, const Shape& shape) {
    const TensorHeader starts{ReadDType(), ReadShape()};
    const TensorHeader columns{ReadDType(), ReadShape()};
    const LazyTensor values = ReadElements({dtype, columns.shape});
    const LazyTensor row_starts = ReadElements(starts);
    return FromCompressedRows(shape, values, row_starts, ReadElements(columns));
  }

  ByteCursor cursor_;
  std::shared_ptr<const void> owner_;
};

// A sparse array is a folder of NPY files. Takes them out of `members`.
LazyTensor TakeSparseArray(std::map<std::string, Bytes>& members, const std::string& name) {
  const auto take = [&](const char* part) {
    const auto member = members.extract(absl::StrCat(name, "/", part));
    Require(!member.empty(), "a sparse array lacks its ", part);
    return ParseNpy(member.mapped());
  };
  const Shape shape = take("shape").Load().ToVector<int64_t>();
  const LazyTensor values = take("data");
  const LazyTensor indices = take("indices");
  if (!members.contains(name + "/indptr")) return FromRowSparse(shape, values, indices);
  return FromCompressedRows(shape, values, take("indptr"), indices);
}

Params ParseNpz(const Bytes& file) {
  constexpr std::string_view kSparseMark = "/format";
  std::map<std::string, Bytes> members;
  std::vector<std::string> sparse_names;
  for (const auto& [name, bytes] : NpzMembers(file)) {
    if (name.ends_with(kSparseMark)) {
      sparse_names.push_back(name.substr(0, name.size() - kSparseMark.size()));
    } else {
      members[name] = bytes;
    }
  }
  Params params;
  for (const std::string& name : sparse_names) {
    Add(params, name, InContext(name, [&] { return TakeSparseArray(members, name); }));
  }
  for (const auto& member : members) {
    Add(params, member.first, InContext(member.first, [&] { return ParseNpy(member.second); }));
  }
  return params;
}

// A zip that has no members, or whose first is an NPY file.
bool IsNpz(std::string_view file) {
  constexpr size_t kNameLengthOffset = 26;
  constexpr size_t kNameOffset = 30;
  if (!IsZip(file)) return false;
  if (file.size() < kNameOffset || file.starts_with("PK\5\6")) return true;
  const auto length = ByteCursor(file.substr(kNameLengthOffset)).Read<std::uint16_t>("a length");
  return file.substr(kNameOffset, length).ends_with(".npy");
}

}  // namespace

bool IsParams(std::string_view file) {
  return file.starts_with(kListMagic) || IsNpy(file) || IsNpz(file);
}

Params ParseParams(const Bytes& file) {
  Require(IsParams(file.view), "not a file of MXNet weights");
  Params params = file.view.starts_with(kListMagic) ? ListParser(file).Parse()
                  : IsNpy(file.view)                ? Params{{"arr_0", ParseNpy(file)}}
                                                    : ParseNpz(file);
  int64_t budget = ExpansionLimit(file.view.size());
  for (const auto& [name, array] : params) {
    Require(array.dtype() != kString, name, " holds text, not weights");
    budget -= array.count() * SizeOf(array.dtype());
    Require(budget >= 0, "with ", name, ", which is ", ToString(array.type()),
            " when dense, the arrays are past the limit of 1 GiB plus 20 times the file's size");
  }
  return params;
}

}  // namespace onnxferry::mxnet
