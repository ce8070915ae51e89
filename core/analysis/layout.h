#ifndef SPVLEGAL_CORE_ANALYSIS_LAYOUT_H_
#define SPVLEGAL_CORE_ANALYSIS_LAYOUT_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// A type as it lies in memory. SPIR-V keeps a matrix's layout on the struct member that holds it, so the type alone
// does not tell where the parts of a matrix, of an array of them, or of a column are.
struct Shape {
  Inst* type = nullptr;
  uint32_t matrix_stride = 0;  // 0: the default for the type.
  bool row_major = false;

  bool operator==(const Shape&) const = default;
};

// Where the program believes its data to be. Offsets and strides that the module gives hold; the rest follows
// OpenCL C in a kernel and std430 in a shader. A bool is one byte; a handle is as large as a pointer.
class Layout {
 public:
  // Sizes stop growing here, so that arithmetic on them cannot overflow.
  static constexpr uint64_t kHuge = uint64_t{1} << 40;

  explicit Layout(const Module& module) : module_(module) {}

  // An array without a fixed length counts as empty, though one with a specializable length uses its default.
  uint64_t Size(const Shape& shape);
  uint64_t Size(Inst* type) { return Size(Shape{type}); }
  uint32_t Alignment(const Shape& shape);
  uint32_t Alignment(Inst* type) { return Alignment(Shape{type}); }
  // From one element, column or lane to the next.
  uint64_t Stride(const Shape& composite);
  // From one object to the next in an array of them.
  uint64_t PaddedSize(const Shape& shape);
  // From what a pointer of this type points at to the next.
  uint64_t PointerStride(const Inst* pointer_type);
  uint64_t PartOffset(const Shape& composite, uint64_t index);
  static Shape Part(const Shape& composite, uint64_t index);
  // Between the columns of a matrix, or between its rows if it is row-major.
  uint32_t MatrixStride(const Shape& matrix);
  // The same without a matrix stride that is the default, so that shapes can be compared.
  Shape Normalized(Shape shape) {
    if (!shape.row_major && shape.matrix_stride != 0 && shape.matrix_stride == Alignment(shape.type))
      shape.matrix_stride = 0;
    return shape;
  }

  // Corrections, for sizes that a module's types leave out. Only the `layout` and `extents` passes make them.

  // Drops what was worked out before the width of a pointer was settled.
  void Forget() { structs_.clear(); }
  // In a struct without offsets, makes what follows `member` start at least `bytes` after it.
  void Reserve(const Inst* struct_type, uint32_t member, uint64_t bytes);
  // Makes an object of the type at least that large. No offset or stride moves.
  void Extend(const Inst* struct_type, uint64_t bytes) { extents_[struct_type] = std::min(bytes, kHuge); }
  // Gives a struct that stands in for another the same corrections.
  void Inherit(const Inst* from, const Inst* to);

  // The size of a variable of the type, with the data past its members.
  uint64_t Extent(Inst* type) { return std::max(Size(type), extents_.Get(type)); }
  // The same with the tail that an array of such variables would have.
  uint64_t PaddedExtent(Inst* type) { return std::max(PaddedSize({type}), extents_.Get(type)); }

 private:
  struct StructLayout {
    uint64_t size = 0;
    uint32_t alignment = 1;
    std::vector<uint64_t> offsets;
  };

  const StructLayout& Of(Inst* struct_type);

  const Module& module_;
  std::unordered_map<const Inst*, StructLayout> structs_;
  std::map<std::pair<const Inst*, uint32_t>, uint64_t> reserved_;
  InstMap<uint64_t> extents_;
  std::optional<std::unordered_map<const Inst*, uint32_t>> element_strides_;
};

// What a size mark says, or 0.
inline uint32_t StatedSize(const Inst* type) { return type->attributes() ? type->attributes()->size : 0; }

// rust-gpu declares an enum as a struct of its discriminant alone. Whether this may be one, or a struct that ends in
// one.
bool MayEndInDiscriminant(const Module& module, Layout& layout, Inst* type);

constexpr uint64_t RoundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_LAYOUT_H_
