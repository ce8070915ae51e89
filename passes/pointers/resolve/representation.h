// How a pointer or a handle exists at run time once it is no pointer any more.
//
// As a value it is only those of four parts that its fact leaves open: a tag for the root, a slot in an array of
// buffers, the offset in units of its period, and its address if it may be null or an integer.
//
// As data it is an address: its root's start plus the offset. With 64 bits the high word has the tag and the slot.
#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_REPRESENTATION_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_REPRESENTATION_H_

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"
#include "passes/pointers/analysis/chain.h"
#include "passes/pointers/offset.h"
#include "passes/pointers/resolve/address_space.h"

namespace spvlegal {

struct Pointer {
  Fact fact;
  Offset offset;
  Inst* tag = nullptr;      // If there are several roots.
  Inst* slot = nullptr;     // Null means 0.
  Inst* address = nullptr;  // If the fact says that it may be an integer.
};

// Code that chooses among this many roots always stands in place. So do wider choices, until they have that many
// cases in all. Further ones go to routines.
inline constexpr size_t kFewRoots = 8;
inline constexpr uint64_t kMaxCasesInPlace = 256;

// Names what is asked of a root, so that code that asks the same can share a routine.
struct Question {
  enum class Kind : uint8_t { kStart, kStartOrNull, kIsNull, kIsHandle, kEscapes, kSemantics, kIsInStorage, kHolds };

  Kind kind;
  uint32_t detail = 0;
};

class Representation {
 public:
  Representation(PassContext& context, Roots& roots, AddressSpace& space, Builder& builder);

  Inst* address_type() const { return address_type_; }

  // A pointer whose fact says all about it: a variable, null or an undefined one.
  Pointer Known(const Fact& fact) const;
  // `may_leave` says that the address has to be exact however far the step goes.
  Pointer Advance(Pointer pointer, const Inst* chain, const ChainOffset& step, bool may_leave);

  void AppendPartTypes(const Fact& fact, std::vector<Inst*>& types) const;
  // The parts of `pointer` as `fact`, which has to cover the pointer's own, wants them.
  void AppendParts(const Pointer& pointer, const Fact& fact, std::vector<Operand>& parts);
  // Takes as many parts off the front as the fact needs.
  Pointer FromParts(const Fact& fact, std::span<Inst* const>& parts) const;

  bool LacksRoomForSlot(const Fact& fact) const { return HasSlot(fact) && !IsVector(address_type_); }
  // Without a `user` to blame, a slot that has no room is left out.
  Inst* AddressOf(const Pointer& pointer, const Inst* user);
  Pointer FromAddress(const Fact& fact, Inst* address);
  // The low word of the address. It orders the pointers into one buffer, though the buffer be null.
  Inst* PositionOf(const Pointer& pointer);
  // Whether a pointer without an address is in a buffer that the host left out.
  Inst* IsNull(const Pointer& pointer) {
    return ByRoot(pointer, {Question::Kind::kIsNull}, [&](RootId root) { return space_.IsNull(root); });
  }
  Inst* TagOf(const Pointer& pointer);
  Inst* SlotOf(const Pointer& pointer) { return pointer.slot ? pointer.slot : module_.U32(0); }
  // The value that `of` gives for the root that the pointer has at run time.
  Inst* ByRoot(const Pointer& pointer, Question question, const std::function<Inst*(RootId)>& of);

 private:
  bool HasTag(const Fact& fact) const { return roots_.Members(fact.roots).size() > 1; }
  bool HasSlot(const Fact& fact) const { return roots_.BufferElement(fact.roots) != nullptr; }
  static bool HasIndex(const Fact& fact) { return fact.roots != 0 && fact.offset.period != 0; }
  bool HasBuffer(const Fact& fact);
  bool StaysInPlace(RootSet set);
  Inst* Ask(Question question, RootSet set, Inst* argument, const std::function<Inst*(Inst*)>& answer);
  Inst* StartOf(const Pointer& pointer);
  Inst* SearchRanges(RootSet set, Inst* address, Inst** start);
  Pointer AdvanceInVariable(Pointer pointer, const Inst* chain, const ChainOffset& step, bool may_leave);
  Inst* AddExactly(Inst* address, const Inst* chain);
  Inst* AddWide(Inst* address, const Inst* chain, Inst* bytes);
  Inst* FindRoot(Pointer& pointer);
  Inst* AddBytes(Inst* address, Inst* bytes);

  PassContext& context_;
  Module& module_;
  Roots& roots_;
  AddressSpace& space_;
  Builder& b_;
  Inst* address_type_;
  uint32_t tag_bits_;
  std::unordered_map<RootSet, bool> has_buffer_;
  uint64_t cases_in_place_ = 0;
  std::map<std::tuple<Question::Kind, uint32_t, RootSet>, Inst*> answers_;  // Routines, or constants.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_REPRESENTATION_H_
