// How a pointer or a handle exists at run time once it is no pointer any more.
//
// As a value it is only those of four parts that its fact leaves open: a tag for the root, a slot in an array of
// buffers, the offset in units of its period, and its address if it may be null or an integer.
//
// As data it is an address. With 64 bits that is the tag and the slot in the high word, and the offset plus 2^31 in
// the low word, so that stepping just outside an object carries nothing. With 32 bits each root gets a range.
#ifndef SPVLEGAL_PASSES_POINTERS_REPRESENTATION_H_
#define SPVLEGAL_PASSES_POINTERS_REPRESENTATION_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass_context.h"
#include "passes/pointers/chain.h"
#include "passes/pointers/offset.h"

namespace spvlegal {

struct Pointer {
  Fact fact;
  Offset offset;
  Inst* tag = nullptr;      // If there are several roots.
  Inst* slot = nullptr;     // Null means 0.
  Inst* address = nullptr;  // If the fact says that it may be an integer.
};

class Representation {
 public:
  Representation(PassContext& context, Roots& roots, Builder& builder);

  Inst* address_type() const { return address_type_; }

  // A pointer whose fact says all about it: a variable, null or an undefined one.
  Pointer Known(const Fact& fact) const;
  Pointer Advance(Pointer pointer, const ChainOffset& step);

  void AppendPartTypes(const Fact& fact, std::vector<Inst*>& types) const;
  // The parts of `pointer` as `fact`, which has to cover the pointer's own, wants them.
  void AppendParts(const Pointer& pointer, const Fact& fact, std::vector<Operand>& parts);
  // Takes as many parts off the front as the fact needs.
  Pointer FromParts(const Fact& fact, std::span<Inst* const>& parts) const;

  bool LacksRoomForSlot(const Fact& fact) const { return HasSlot(fact) && !IsVector(address_type_); }
  // Without a `user` to blame, a slot that has no room is left out.
  Inst* AddressOf(const Pointer& pointer, const Inst* user);
  Pointer FromAddress(const Fact& fact, Inst* address);
  Inst* TagOf(const Pointer& pointer);
  Inst* SlotOf(const Pointer& pointer) { return pointer.slot ? pointer.slot : module_.U32(0); }
  // The value that `of` gives for the root that the pointer has at run time.
  Inst* ByRoot(const Pointer& pointer, const std::function<Inst*(RootId)>& of);

 private:
  bool HasTag(const Fact& fact) const { return roots_.Members(fact.roots).size() > 1; }
  bool HasSlot(const Fact& fact) const { return roots_.BufferElement(fact.roots) != nullptr; }
  static bool HasIndex(const Fact& fact) { return fact.roots != 0 && fact.offset.period != 0; }
  void AssignRanges();
  Inst* AddBytes(Inst* address, Inst* bytes);

  PassContext& context_;
  Module& module_;
  Roots& roots_;
  Builder& b_;
  Inst* address_type_;
  uint32_t tag_bits_;
  std::vector<uint32_t> bases_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_REPRESENTATION_H_
