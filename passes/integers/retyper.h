#ifndef SPVLEGAL_PASSES_INTEGERS_RETYPER_H_
#define SPVLEGAL_PASSES_INTEGERS_RETYPER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

using Values = std::vector<Inst*>;

// Like Builder::Construct, but gives back a composite that was only taken apart.
Inst* Gather(Builder& builder, Inst* type, std::span<Inst* const> parts);

// Whether the host or another stage sees memory of this class, so that the types in it must stay.
bool KeepsTypes(const Module& module, spv::StorageClass storage);

// The blocks of a function, each after its dominators; the unreachable ones come last.
std::vector<Block*> BlocksInOrder(const Function& function);

// Gives some scalar and vector types another form throughout a module. A vector stays a vector or becomes an array of
// its lanes, so all indices keep their meaning. This class rewrites whatever only holds or moves such values: types,
// constants, variables, signatures, phis, composites, loads and stores. A subclass rewrites what computes with them.
//
// An old value whose type changes stays in place until the end, so that its users can still ask for that type.
class Retyper {
 public:
  explicit Retyper(PassContext& context) : context_(context), module_(context.module()), builder_(module_) {}
  Retyper(const Retyper&) = delete;
  Retyper& operator=(const Retyper&) = delete;
  virtual ~Retyper() = default;

  // Returns whether anything changed.
  bool Run();

 protected:
  // The new form of a scalar type, or null if it can have none.
  virtual Inst* NewScalarType(Inst* type) { return type; }
  virtual bool BecomesArray(Inst* vector_type) = 0;
  // The new form of an OpConstant or OpSpecConstant whose type changes, or null if it can have none.
  virtual Inst* NewScalarConstant(Inst* /*constant*/) { return nullptr; }
  // Whether to lower an instruction although its types stay.
  virtual bool Wants(const Inst* /*inst*/) { return false; }
  // Emits what replaces an instruction. Returns `inst` if it was changed in place, and null if it has no new form.
  virtual Inst* Lower(Inst* inst) = 0;
  // An old integer as an index or a length.
  virtual Inst* Index(Inst* value) { return Get(value); }
  // Convert a scalar or vector right at memory that keeps its types. Null if that is impossible.
  virtual Inst* FromMemory(Inst* /*value*/, spv::StorageClass /*storage*/) { return nullptr; }
  virtual Inst* ToMemory(Inst* /*type*/, Inst* /*value*/, spv::StorageClass /*storage*/) { return nullptr; }
  // Reports that `what`, at `where`, has no form without the scalar or vector `type`.
  virtual void Refuse(const Inst* where, const std::string& what, Inst* type) = 0;

  Inst* NewType(Inst* type) const { return type && mapped_.Get(type) ? mapped_.Get(type) : type; }
  bool Changes(Inst* type) const { return type && mapped_.Get(type); }
  // The new form of an old value.
  Inst* Get(Inst* value) const;
  // The new form of each lane of an old vector, or of the scalar.
  Values LanesOf(Inst* value);
  // The new form of a value of the old `type`.
  Inst* FromLanes(Inst* type, std::span<Inst* const> lanes);
  // While set, emitted code has to be expressible as OpSpecConstantOp.
  bool in_constant() const { return in_constant_; }

  PassContext& context() const { return context_; }
  Module& module() const { return module_; }
  Builder& builder() { return builder_; }

 private:
  struct SplitPhi {
    Inst* old;
    Values parts;
  };

  // retyper_globals.cc
  void MapGlobals();
  Inst* MapType(Inst* type);
  Inst* MapAggregate(Inst* type);
  Inst* MapConstant(Inst* constant);
  Inst* MapConstantOperation(Inst* constant);
  Inst* Hoist(Block* code, Inst* result);
  void RewriteVariables();
  Inst* KeptType(Inst* type) const { return kept_.Get(type) ? kept_.Get(type) : type; }
  Inst* ChangedLeaf(Inst* type) const;
  bool RefuseObstacles(const Inst* inst);

  // retyper.cc
  void RewriteFunction(Function* function);
  bool IsAffected(const Inst* inst) const;
  void Visit(Inst* inst);
  void Finish(Inst* old, Inst* value);
  Inst* Rewrite(Inst* inst);
  Inst* Clone(Inst* inst, uint32_t first_index = UINT32_MAX);
  Inst* RewriteComposite(Inst* inst);
  Inst* RewriteLaneMove(Inst* inst);
  Inst* StartPhi(Inst* old, Inst* type);
  void AppendPhiParts(Inst* type, Inst* value, Values& parts);
  void FinishPhi(const SplitPhi& phi);

  // retyper_memory.cc
  Inst* RewriteAccess(Inst* inst);
  Inst* LoadKept(Inst* access, Inst* pointer, Inst* type);
  void StoreKept(Inst* access, Inst* pointer, Inst* value);
  Inst* Inherit(Inst* part, const Inst* access);

  PassContext& context_;
  Module& module_;
  Builder builder_;
  InstMap<Inst*> mapped_;     // Types, constants and values that have a new form.
  InstMap<Inst*> kept_;       // Types as they are in memory that keeps them: only array lengths change.
  InstMap<Inst*> obstacles_;  // For a global that has no new form: the scalar or vector type to blame.
  Values replaced_;
  std::vector<SplitPhi> phis_;
  Inst* after_phis_ = nullptr;  // In the current block.
  uint32_t old_count_ = 0;
  bool in_constant_ = false;
  bool changed_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_RETYPER_H_
