// The first form of access: a chain into the type that the root was declared with.
#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_DECLARED_FORM_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_DECLARED_FORM_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/pointers/access.h"
#include "passes/pointers/forms/storage.h"

namespace spvlegal {

class DeclaredForm {
 public:
  // `may_divide`: whether an index may be recovered from the offset by division, for want of a better form.
  // `can_retype`: whether the root has another form for an index that may reach its padding.
  DeclaredForm(Layout& layout, const Paths& paths, Inst* root_type, bool may_divide, bool can_retype)
      : layout_(layout), paths_(paths), root_type_(root_type), may_divide_(may_divide), can_retype_(can_retype) {}

  // Whether every part of the access lands on a part of the type that has its size.
  bool Fits(const Access& access);
  void Emit(Builder& builder, Storage& storage, const Access& access);

 private:
  // The type found there, with indices_ leading to it; null if there is none.
  Inst* Locate(const Shape& sought, Offset offset);
  bool Matches(const Inst* found, const Inst* wanted) const;
  std::optional<uint32_t> ChooseMember(const Shape& shape, const Offset& offset, size_t depth);
  bool TakeIndex(Offset& offset, uint64_t stride, std::optional<uint64_t> count);
  bool TakeRowMajorIndices(const Shape& matrix, Inst* wanted, Offset& offset);

  Layout& layout_;
  const Paths& paths_;
  Inst* root_type_;
  bool may_divide_;
  bool can_retype_;
  uint64_t room_ = 0;  // How far the offset may reach in the current part, padding included. 0: it stays in the part.
  Builder* builder_ = nullptr;  // Null while only checking.
  bool needs_exact_type_ = false;
  std::vector<uint32_t> members_;
  std::vector<Operand> indices_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_DECLARED_FORM_H_
