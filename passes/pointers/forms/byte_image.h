#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_BYTE_IMAGE_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_BYTE_IMAGE_H_

#include <cstdint>
#include <map>

#include "core/analysis/layout.h"

namespace spvlegal {

// The bytes of a constant, to be read back at other types. What is null, undefined or padding is zero, and free.
class ByteImage {
 public:
  ByteImage(Module& module, Layout& layout, Inst* constant);

  bool is_zero() const { return words_.empty(); }
  // Null if a constant cannot be made of that type.
  Inst* Read(const Shape& shape, int64_t offset);

  // Up to 8 bytes.
  uint64_t ReadBytes(int64_t offset, uint64_t count) const;

 private:
  void Write(const Shape& shape, const Inst* constant, int64_t offset);

  Module& module_;
  Layout& layout_;
  std::map<int64_t, uint32_t> words_;
  uint64_t budget_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_BYTE_IMAGE_H_
