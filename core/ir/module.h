#ifndef SPVLEGAL_CORE_IR_MODULE_H_
#define SPVLEGAL_CORE_IR_MODULE_H_

#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/arena.h"
#include "core/ir/inst.h"
#include "core/ir/kernel_argument.h"
#include "core/ir/semantics.h"
#include "core/limits.h"

namespace spvlegal {

class DebugInfo;

// Lines and columns count from 1, and 0 means unknown. The end is exclusive.
struct Location {
  Inst* file = nullptr;  // An OpString. Null if only the inlined frame is known.
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
  // For inlined code: the OpString that names the function it came from, and where that was called.
  Inst* inlined_function = nullptr;
  LocationId call_site = 0;
  // In Module::debug_info: the lexical scope, and what the source's variables hold here. 0 is none.
  uint32_t scope = 0;
  uint32_t values = 0;

  bool operator==(const Location&) const = default;
};

struct Source {
  uint32_t language = 0;
  uint32_t version = 0;
  Inst* file = nullptr;
  std::string text;
};

struct ExecutionMode {
  spv::ExecutionMode mode;
  std::vector<Operand> operands;
};

struct EntryPoint {
  spv::ExecutionModel model = spv::ExecutionModelGLCompute;
  Function* function = nullptr;
  std::string name;
  std::vector<Inst*> interface;
  std::vector<ExecutionMode> modes;
  // For an entry point that was a kernel: its parameters in order, then the literal samplers it uses.
  std::vector<KernelArgument> kernel_arguments;
  std::vector<SizeRule> size_rules;
  uint32_t required_subgroup_size = 0;  // 0: any.

  const ExecutionMode* FindMode(spv::ExecutionMode mode) const;
};

// Owns the IR. Types, constants, strings and instruction sets are interned and in no list: the writer emits those
// that are used. Their attributes are part of their identity, so never change one; intern a new one.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes): plain lists that passes edit.
  uint32_t version = 0;
  spv::AddressingModel addressing = spv::AddressingModelLogical;
  spv::MemoryModel memory_model = spv::MemoryModelGLSL450;
  // Some code was written for the Vulkan memory model, even if `memory_model` says that other code counts on the older.
  bool has_vulkan_model_code = false;
  Semantics semantics;
  // The input was the OpenCL flavour. For the code that translates it; what holds of the program is in `semantics`.
  bool from_kernel = false;
  // The producer casts pointers, so a struct may hold data where it has no member.
  bool values_are_bytes = false;
  // Some input is in the dialect of rust-gpu.
  bool from_rust_gpu = false;
  // Every input is Zig's, which declares no enum as its discriminant alone, and a union as one of its members.
  bool from_zig = false;
  // The size of a pointer that the program keeps in memory or turns into an integer.
  uint32_t pointer_bytes = 4;
  std::vector<spv::Capability> capabilities;
  std::vector<std::string> extensions;
  std::vector<EntryPoint> entry_points;
  std::vector<Inst*> variables;
  std::vector<Function*> functions;
  // Globals that are written even if no code uses them: specialization constants and non-semantic notes.
  std::vector<Inst*> pinned;
  std::vector<Source> sources;
  // Null unless an input describes its scopes and variables. Shared only so that its type need not be complete.
  std::shared_ptr<DebugInfo> debug_info;
  GlobalsBuffer globals;
  ClspvNotes clspv;
  // The specialization constants of the kernel ABI whose ids the program has taken: from the usual id to the new one.
  std::map<uint32_t, uint32_t> moved_spec_ids;
  uint64_t instruction_limit = limits::kBaseInstructions;
  // NOLINTEND(misc-non-private-member-variables-in-classes)

  bool Declares(spv::Capability capability) const;
  // Whether the input's author counts on the device to have it.
  bool AsksFor(spv::Capability capability) const { return semantics.declares_device_features && Declares(capability); }
  void Declare(spv::Capability capability);
  void DeclareExtension(std::string_view name);

  // False only if no instruction with that opcode was ever made: lets a pass skip a module in O(1).
  bool Mentions(spv::Op op) const { return mentioned_[op % mentioned_.size()]; }
  bool MentionsAny(std::initializer_list<spv::Op> ops) const;
  bool MentionsZombies() const { return mentions_zombies_; }
  uint32_t inst_count() const { return inst_count_; }

  template <typename Visit>
  void ForEachInst(Visit visit) const {
    // Functions that `visit` adds are not visited.
    for (size_t i = 0, count = functions.size(); i < count; ++i) functions[i]->ForEachInst(visit);
  }

  // Nodes. New ones are in no block or function; NewFunction and NewVariable add theirs to the module's lists.
  Inst* NewInst(spv::Op op, Inst* type, Operands operands = {});
  Block* NewBlock();
  Function* NewFunction(Inst* result_type, std::span<Inst* const> parameter_types = {}, std::string_view name = {});
  Inst* NewVariable(spv::StorageClass storage, Inst* pointee, Inst* initializer = nullptr);
  // For core/transform/signature.h, which is how passes change parameters.
  Inst* NewParameter(Function* function, Inst* type);
  void SetParameters(Function* function, std::span<Inst* const> parameters);
  // Changes an instruction in place, so that it keeps its uses and attributes.
  void Rewrite(Inst* inst, spv::Op op, Operands operands);
  void AppendOperands(Inst* inst, Operands operands);

  // Attributes of what is not interned.
  void SetName(Inst* inst, std::string_view name);
  void SetZombie(Inst* inst, std::string_view reason, LocationId location = 0);
  // Replaces a decoration of the same kind.
  void Decorate(Inst* inst, spv::Decoration kind, Operands operands = {});
  void Undecorate(Inst* inst, spv::Decoration kind);
  // Copies the operands, so that the decoration can be stored.
  Decoration NewDecoration(spv::Decoration kind, Operands operands = {}, uint32_t member = kNoMember);
  // Copies the text and the list, sorted and without repeats. Null if all is empty.
  const Attributes* NewAttributes(const Attributes& attributes);

  LocationId AddLocation(const Location& location);
  const Location& location(LocationId id) const { return locations_[id]; }
  std::span<const Location> locations() const { return locations_; }

  // Interned globals.
  Inst* Intern(spv::Op op, Inst* type, Operands operands = {}, const Attributes* attributes = nullptr);
  // Makes a node that was built by hand the interned one of its shape, unless there is one. For forward pointers.
  void Adopt(Inst* inst);
  // Every interned node, operands before their users except through forward pointers.
  std::span<Inst* const> interned() const { return interned_; }
  Inst* String(std::string_view text);
  Inst* InstructionSet(std::string_view name);
  // Null if the module never imported it.
  Inst* FindInstructionSet(std::string_view name) const;

  Inst* VoidType() { return Intern(spv::OpTypeVoid, nullptr); }
  Inst* BoolType() { return Intern(spv::OpTypeBool, nullptr); }
  Inst* IntType(uint32_t width, bool is_signed = false);
  Inst* U32Type() { return u32_ ? u32_ : u32_ = IntType(32); }
  Inst* FloatType(uint32_t width);
  // The component itself for one lane.
  Inst* VectorType(Inst* component, uint32_t lanes);
  // A stride of 0 means no layout. A null length makes a runtime array.
  Inst* ArrayType(Inst* element, Inst* length, uint32_t stride = 0);
  Inst* StructType(Operands members, const Attributes* attributes = nullptr);
  Inst* PointerType(spv::StorageClass storage, Inst* pointee);

  // Int, Float and Bool fill every lane of a vector type. Int takes the bits of a float type too.
  Inst* Int(Inst* type, uint64_t bits);
  Inst* Float(Inst* type, double value);
  Inst* Bool(bool value, Inst* type = nullptr);
  Inst* U32(uint32_t value) { return Intern(spv::OpConstant, U32Type(), {Lit(value)}); }
  // Zero of any type: an OpConstant for scalars, else an OpConstantNull.
  Inst* Null(Inst* type);
  Inst* Undef(Inst* type) { return Intern(spv::OpUndef, type); }
  // An OpConstantComposite, or an OpSpecConstantComposite if a part is specializable.
  Inst* Composite(Inst* type, Operands parts);

 private:
  template <typename T>
  T* NewNode(spv::Op op, Inst* type, Operands operands);
  Inst** FindSlot(spv::Op op, const Inst* type, Operands operands, const Attributes* attributes);
  Inst* Splat(Inst* type, Inst* scalar);
  Inst* InternText(spv::Op op, std::string_view text);
  std::string_view CopyText(std::string_view text);

  Arena arena_;
  Arena block_arena_;  // Keeps blocks close together, for the passes that read only the graph.
  uint32_t inst_count_ = 0;
  std::bitset<1U << 14> mentioned_;
  bool mentions_zombies_ = false;
  std::vector<Location> locations_ = {Location()};
  std::vector<Inst*> interned_;
  std::vector<Inst*> intern_table_;  // Open addressing; the size is a power of two.
  std::vector<Inst*> instruction_sets_;
  Inst* u32_ = nullptr;
};

// Literal strings among operands.
void AppendString(std::vector<Operand>& operands, std::string_view text);
std::string DecodeString(std::span<const Operand> operands);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_MODULE_H_
