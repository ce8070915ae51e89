// The nodes of the IR. Everything that SPIR-V gives an id or an opcode is an Inst: types, constants, variables,
// functions, blocks and the code in them. An Inst lives as long as its Module, erased or not.
//
// There are no use lists. Replacing a value leaves a forwarding pointer that operands follow when they are read,
// so replacement is O(1). Code that needs uses asks for the analysis in core/analysis/uses.h.
#ifndef SPVLEGAL_CORE_IR_INST_H_
#define SPVLEGAL_CORE_IR_INST_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/internal.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal {

class Inst;
class Block;
class Function;

// Throws FatalError(Code::kInternal).
[[noreturn]] void InternalError(std::string_view what);

// One literal word.
struct Lit {
  template <typename T>
  constexpr explicit Lit(T number) : value(static_cast<uint32_t>(number)) {}
  uint32_t value;
};

// An id or one literal word. Longer literals are several operands.
class Operand {
 public:
  Operand() = default;
  // NOLINTBEGIN(google-explicit-constructor, performance-no-int-to-ptr): a tagged pointer, written as its content.
  Operand(const Inst* id) : bits_(reinterpret_cast<uintptr_t>(id)) {}
  Operand(Lit literal) : bits_((uintptr_t{literal.value} << 1) | 1) {}

  bool is_id() const { return (bits_ & 1) == 0; }
  uint32_t literal() const { return static_cast<uint32_t>(bits_ >> 1); }
  Inst* id() const;

  // Equal for the same literal or the same value.
  uintptr_t key() const { return is_id() ? reinterpret_cast<uintptr_t>(id()) : bits_; }

 private:
  Inst* stored() const { return reinterpret_cast<Inst*>(bits_); }
  // NOLINTEND(google-explicit-constructor, performance-no-int-to-ptr)

  uintptr_t bits_ = 1;
};

// A view of operands that a braced list, a vector or a span converts to. Only for parameters.
class Operands : public std::span<const Operand> {
 public:
  Operands() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Operands(std::initializer_list<Operand> list) : span(list.begin(), list.size()) {}
  Operands(const std::vector<Operand>& list) : span(list) {}
  Operands(std::span<const Operand> list) : span(list) {}
  Operands(std::span<Operand> list) : span(list) {}
  // NOLINTEND(google-explicit-constructor)
};

// Index into Module::location(). 0 is no location.
using LocationId = uint32_t;

inline constexpr uint32_t kNoMember = 0xFFFFFFFF;

struct Decoration {
  spv::Decoration kind;
  uint32_t member = kNoMember;
  std::span<const Operand> operands;
};

// What is attached to an instruction. Immutable and shared; Module's setters replace it.
struct Attributes {
  std::string_view name;    // OpName; the text of an OpString; the name of an OpExtInstImport.
  std::string_view zombie;  // The reason of a deferred error, or empty.
  LocationId zombie_location = 0;
  std::span<const Decoration> decorations;
  // Of a struct that may hold more than its members: tells it from others that look the same. Else 0.
  uint32_t declaration = 0;
  // Of a type: its size in bytes, if the producer states it. Else 0.
  uint32_t size = 0;
};

class Inst {
 public:
  spv::Op op() const { return op_; }
  // Dense over the module, for side tables.
  uint32_t index() const { return index_; }
  // Null for an instruction without a result type.
  Inst* type() const { return type_; }
  void set_type(Inst* type) { type_ = type; }

  // Operands follow the result type and the result, in SPIR-V's order.
  uint32_t size() const { return size_; }
  std::span<Operand> operands() const { return {operands_, size_}; }
  Inst* arg(uint32_t position) const {
    if (position >= size_ || !operands_[position].is_id()) BadOperand(position);
    return operands_[position].id();
  }
  uint32_t literal(uint32_t position) const {
    if (position >= size_ || operands_[position].is_id()) BadOperand(position);
    return operands_[position].literal();
  }
  void set_operand(uint32_t position, Operand operand) { operands_[position] = operand; }
  // Drops the operands from `size` on.
  void Truncate(uint32_t size) { size_ = size < size_ ? size : size_; }

  // The block of code, or the function of a block or parameter. Null for globals, functions and what was erased.
  Inst* parent() const { return parent_; }
  Block* block() const;
  Function* function() const;
  Inst* next() const { return next_; }
  Inst* previous() const { return previous_; }

  LocationId location() const { return location_; }
  void set_location(LocationId location) { location_ = location; }

  const Attributes* attributes() const { return attributes_; }
  void set_attributes(const Attributes* attributes) { attributes_ = attributes; }
  std::string_view name() const { return attributes_ ? attributes_->name : std::string_view(); }
  std::string_view zombie() const { return attributes_ ? attributes_->zombie : std::string_view(); }
  std::span<const Decoration> decorations() const {
    return attributes_ ? attributes_->decorations : std::span<const Decoration>();
  }
  const Decoration* FindDecoration(spv::Decoration kind, uint32_t member = kNoMember) const;
  bool Has(spv::Decoration kind, uint32_t member = kNoMember) const { return FindDecoration(kind, member) != nullptr; }
  // The first literal of a decoration.
  std::optional<uint32_t> DecorationValue(spv::Decoration kind, uint32_t member = kNoMember) const;

  // Makes every use a use of `value`, and erases this instruction. Not for types and constants.
  void ReplaceWith(Inst* value);
  // Takes code out of its block, or a block out of its function. It can be inserted again.
  void Erase();
  // This value, or what replaced it. Needed only for a pointer kept across a replacement.
  Inst* Current() { return replacement_ ? FollowReplacements() : this; }

 private:
  friend class Module;
  friend class Block;
  friend class Function;
  friend class Container;

  Inst* FollowReplacements();
  [[noreturn]] void BadOperand(uint32_t position) const;

  spv::Op op_ = spv::OpNop;
  uint32_t index_ = 0;
  Inst* replacement_ = nullptr;
  Inst* type_ = nullptr;
  Operand* operands_ = nullptr;
  uint32_t size_ = 0;
  LocationId location_ = 0;
  Inst* parent_ = nullptr;
  Inst* next_ = nullptr;
  Inst* previous_ = nullptr;
  const Attributes* attributes_ = nullptr;
};

inline Inst* Operand::id() const { return stored()->Current(); }

// Nodes mostly lie in the order of the code, so a walk can ask for the memory that it is about to reach.
inline constexpr ptrdiff_t kPrefetchDistance = 2048;
inline void PrefetchNear([[maybe_unused]] const Inst* node, [[maybe_unused]] ptrdiff_t bytes) {
#ifdef __GNUC__  // Only a hint, and the standard library has none.
  // NOLINTBEGIN(performance-no-int-to-ptr): the address may be outside any object.
  const uintptr_t address = reinterpret_cast<uintptr_t>(node) + static_cast<uintptr_t>(bytes);
  __builtin_prefetch(reinterpret_cast<const void*>(address));
  __builtin_prefetch(reinterpret_cast<const void*>(address + 64));
  // NOLINTEND(performance-no-int-to-ptr)
#endif
}

// Iterates over a list that the loop body changes: it may erase anything, move the current node, and insert
// anywhere. Nodes inserted directly after the current one are not visited.
template <typename T>
class ListRange {
 public:
  class Iterator {
   public:
    explicit Iterator(Inst* node) : node_(node), next_(node ? node->next() : nullptr) {}
    T* operator*() const { return static_cast<T*>(node_); }
    bool operator==(const Iterator& other) const { return node_ == other.node_; }
    Iterator& operator++() {
      while (next_ && !next_->parent()) next_ = next_->next();
      PrefetchNear(next_, kPrefetchDistance);
      return *this = Iterator(next_);
    }

   private:
    Inst* node_;
    Inst* next_;
  };

  explicit ListRange(Inst* first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(nullptr); }

 private:
  Inst* first_;
};

class Container : public Inst {
 public:
  // Puts `child` before `position`, or last if that is null. Takes it from where it was.
  void Insert(Inst* child, Inst* position = nullptr);

 protected:
  Inst* first_child() const { return first_; }
  Inst* last_child() const { return last_; }

 private:
  friend class Inst;

  Inst* first_ = nullptr;
  Inst* last_ = nullptr;
};

// An OpLabel and its code. Phis come first; a merge instruction stands directly before the terminator.
class Block : public Container {
 public:
  ListRange<Inst> insts() const { return ListRange<Inst>(first_child()); }
  Inst* first() const { return first_child(); }
  Inst* terminator() const { return last_child(); }
  // The OpSelectionMerge or OpLoopMerge, or null.
  Inst* merge() const;
  // The first instruction that is neither a phi nor a variable.
  Inst* first_code() const;
  Block* next_block() const { return static_cast<Block*>(next()); }

  // Once per edge, so a successor can come twice.
  template <typename Visit>
  void ForEachSuccessor(Visit visit) const {
    for (const Operand& operand : terminator()->operands()) {
      if (operand.is_id() && operand.id()->op() == spv::OpLabel) visit(static_cast<Block*>(operand.id()));
    }
  }

  // The position that the latest Cfg of the function gave it.
  uint32_t number() const { return number_; }
  void set_number(uint32_t number) { number_ = number; }

 private:
  uint32_t number_ = 0;
};

// An OpFunction. type() is the result type; the one operand is the function control. The OpTypeFunction is not
// stored: the writer derives it from the result and the parameters.
class Function : public Container {
 public:
  ListRange<Block> blocks() const { return ListRange<Block>(first_child()); }
  // Null for a declaration. Local variables stand at the top of it.
  Block* entry() const { return static_cast<Block*>(first_child()); }
  Block* last_block() const { return static_cast<Block*>(last_child()); }
  std::span<Inst* const> parameters() const { return parameters_; }

  // Visits all code, with ListRange's freedom to change it.
  template <typename Visit>
  void ForEachInst(Visit visit) const {
    for (const Block* block : blocks()) {
      for (Inst* inst : block->insts()) visit(inst);
    }
  }

 private:
  friend class Module;

  std::span<Inst*> parameters_;
};

inline Block* Inst::block() const {
  return parent_ && parent_->op_ == spv::OpLabel ? static_cast<Block*>(parent_) : nullptr;
}

inline Function* Inst::function() const {
  return static_cast<Function*>(parent_ && parent_->op_ == spv::OpLabel ? parent_->parent_ : parent_);
}

// Checked casts.
Block* AsBlock(Inst* inst);
Function* AsFunction(Inst* inst);

// For a hash table whose keys are ordered pairs.
inline uint64_t PairKey(const Inst* first, const Inst* second) {
  return (uint64_t{first->index()} << 32) | second->index();
}

// A dense side table. It grows with the module, so make one per pass, not one per function.
template <typename T>
class InstMap {
 public:
  InstMap() = default;
  explicit InstMap(size_t inst_count) : values_(inst_count) {}

  // The reference lasts until the next call.
  T& operator[](const Inst* inst) {
    if (inst->index() >= values_.size()) values_.resize(inst->index() + inst->index() / 8 + 64);
    return values_[inst->index()].value;
  }
  T Get(const Inst* inst) const { return inst->index() < values_.size() ? values_[inst->index()].value : T(); }

 private:
  struct Slot {  // Keeps vector<bool> away.
    T value{};
  };
  std::vector<Slot> values_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_INST_H_
