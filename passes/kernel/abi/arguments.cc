#include "passes/kernel/abi/arguments.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"
#include "passes/kernel/abi.h"
#include "passes/kernel/abi/extern_shared.h"
#include "passes/kernel/abi/literal_samplers.h"
#include "passes/kernel/abi/value_blocks.h"
#include "passes/kernel/clspv/argument_info.h"
#include "passes/kernel/clspv/descriptor_sets.h"
#include "passes/kernel/clspv/range.h"
#include "passes/kernel/image_shape.h"

namespace spvlegal {
namespace {

using Kind = KernelArgument::Kind;

bool IsRestrict(const Inst* parameter) {
  return HasAttribute(parameter, spv::FunctionParameterAttributeNoAlias) || parameter->Has(spv::DecorationRestrict);
}

Kind KindOf(const Inst* parameter) {
  const Inst* type = parameter->type();
  if (Is(type, spv::OpTypeImage)) return ImageShape(type).is_sampled() ? Kind::kSampledImage : Kind::kStorageImage;
  if (Is(type, spv::OpTypeSampler)) return Kind::kSampler;
  if (!IsPointer(type) || IsValueBehindPointer(parameter)) return Kind::kPushConstant;
  return StorageOf(type) == spv::StorageClassWorkgroup ? Kind::kLocal : Kind::kBuffer;
}

// Shared by all kernels of a module, as their types are.
struct TypeTests {
  TypeContains has_open_length{IsOpenArray};
  // An array of these would be taken for an array of descriptors.
  TypeContains has_buffer{[](const Inst* type) { return IsBlock(type) || IsRuntimeArray(type); }};
};

// By type, binding and aliasing. A function is copied for each variable that it is given, so kernels
// that share functions share these.
using SharedVariables = std::map<std::tuple<uint32_t, uint32_t, bool>, Inst*>;

// By function: whether it is a kernel that has in common with another some function that takes a pointer.
InstMap<bool> FindKernelsThatShare(PassContext& context) {
  InstMap<bool> shares;
  InstMap<const Function*> first_callers;
  const auto is_pointer = [](const Inst* parameter) { return IsPointer(parameter->type()); };
  if (context.module().entry_points.size() < 2) return shares;
  for (const EntryPoint& entry : context.module().entry_points) {
    for (const Function* function : context.call_graph().CallTree(entry.function)) {
      if (!function->entry() || std::ranges::none_of(function->parameters(), is_pointer)) continue;
      if (!first_callers.Get(function)) first_callers[function] = entry.function;
      if (const Function* other = first_callers.Get(function); other != entry.function) {
        shares[other] = true;
        shares[entry.function] = true;
      }
    }
  }
  return shares;
}

// Turns the parameters of one kernel into variables.
class Kernel {
 public:
  Kernel(PassContext& context, TypeTests& types, SharedVariables& variables, EntryPoint& entry, uint32_t set)
      : context_(context),
        module_(context.module()),
        builder_(module_),
        types_(types),
        variables_(variables),
        entry_(entry),
        parameters_(entry.function->parameters().begin(), entry.function->parameters().end()),
        arguments_(entry.kernel_arguments),
        set_(set) {}

  // A function that is also called, or is a second entry point, has to keep its parameters.
  void Lower(bool keeps_parameters) {
    Describe();
    if (context_.options().clspv_reflection) NoteArgumentInfo(module_, entry_);
    ValueBlocks values(context_, types_.has_open_length, entry_);
    if (!values.Place()) return;
    AssignBindings();
    Function* body = entry_.function;
    if (keeps_parameters) {
      entry_.function = module_.NewFunction(module_.VoidType(), {}, entry_.name);
      builder_.StartFunction(entry_.function);
    } else {
      builder_.AtStart(body->entry());
    }
    values.Declare();
    std::vector<Operand> received;
    received.reserve(parameters_.size());
    for (KernelArgument& argument : arguments_) received.emplace_back(Receive(argument, values));
    if (keeps_parameters) {
      builder_.Call(body, received);
      builder_.Emit(spv::OpReturn, nullptr);
      return;
    }
    for (size_t i = 0; i < parameters_.size(); ++i) parameters_[i]->ReplaceWith(received[i].id());
    NewParameters(module_, body).Apply();
  }

 private:
  bool IsUsed(const KernelArgument& argument) { return !context_.uses()[parameters_[argument.ordinal]].empty(); }

  // Some producers make the entry point a wrapper, and name only the parameters of the function that it calls.
  std::string_view NameOf(const Inst* parameter) {
    const std::span<Inst* const> users = context_.uses()[parameter];
    if (!parameter->name().empty() || users.size() != 1 || users[0]->op() != spv::OpFunctionCall) {
      return parameter->name();
    }
    const std::span<Inst* const> inner = Callee(users[0])->parameters();
    for (uint32_t i = 0; i < inner.size(); ++i) {
      if (CallOp(users[0]).argument(i) == parameter) return inner[i]->name();
    }
    return {};
  }

  void Describe() {
    uint32_t next_spec_id = kernel_abi::kFirstLocalSizeId;
    for (const Inst* parameter : parameters_) {
      KernelArgument argument = {std::string(NameOf(parameter)), static_cast<uint32_t>(arguments_.size()),
                                 KindOf(parameter), set_};
      const Inst* type = parameter->type();
      argument.is_texel_buffer = Is(type, spv::OpTypeImage) && ImageShape(type).dim == spv::DimBuffer;
      if (argument.kind == Kind::kLocal) argument.spec_id = kernel_abi::SpecIdFor(module_, next_spec_id++);
      argument.is_address = argument.kind == Kind::kBuffer && context_.options().physical_addressing;
      if (argument.is_address) argument.kind = Kind::kPushConstant;
      arguments_.push_back(std::move(argument));
      if (arguments_.back().kind == Kind::kBuffer && IsUsed(arguments_.back())) ++used_buffers_;
    }
  }

  void AssignBindings() {
    uint32_t next = 0;
    for (KernelArgument& argument : arguments_) {
      if (argument.kind == Kind::kBuffer) argument.binding = next++;
    }
    for (KernelArgument& argument : arguments_) {
      if (IsHandle(parameters_[argument.ordinal]->type())) argument.binding = next++;
    }
    for (KernelArgument& argument : arguments_) {
      if (argument.kind == Kind::kValueInBuffer) argument.binding = next;
    }
  }

  Inst* Receive(KernelArgument& argument, ValueBlocks& values) {
    const Inst* parameter = parameters_[argument.ordinal];
    Inst* type = parameter->type();
    if (!IsUsed(argument)) return module_.Undef(type);
    if (IsValue(argument)) return values.Receive(builder_, argument);
    if (!IsPointer(type)) return builder_.Load(NewVariable(argument, spv::StorageClassUniformConstant, type));
    Inst* variable = argument.kind == Kind::kLocal ? LocalVariable(argument) : BufferVariable(argument, parameter);
    argument.variable = variable->index();
    return builder_.Emit(spv::OpBitcast, type, {variable});
  }

  Inst* NewVariable(const KernelArgument& argument, spv::StorageClass storage, Inst* type) {
    Inst* variable = module_.NewVariable(storage, type);
    module_.SetName(variable, argument.name);
    if (argument.kind != Kind::kLocal) kernel_abi::Bind(module_, variable, argument);
    return variable;
  }

  Inst* LocalVariable(const KernelArgument& argument) {
    Inst* type = module_.ArrayType(module_.IntType(8), kernel_abi::SpecConstant(module_, argument.spec_id, 1));
    Inst*& variable = variables_[{type->index(), 0, false}];
    return variable ? variable : variable = NewVariable(argument, spv::StorageClassWorkgroup, type);
  }

  Inst* BufferVariable(KernelArgument& argument, const Inst* parameter) {
    Inst* element = Pointee(parameter->type());
    const bool has_size = (IsScalar(element) || IsComposite(element)) && context_.layout().Size(element) != 0;
    if (!has_size || types_.has_buffer(element)) element = module_.U32Type();
    Inst* type = module_.ArrayType(element, nullptr);
    argument.is_restrict = context_.options().assume_distinct_buffers || IsRestrict(parameter);
    const bool is_aliased = used_buffers_ > 1 && !argument.is_restrict;
    Inst*& variable = variables_[{type->index(), argument.binding, is_aliased}];
    if (!variable) variable = NewVariable(argument, spv::StorageClassStorageBuffer, type);
    if (is_aliased) module_.Decorate(variable, spv::DecorationAliased);
    return variable;
  }

  PassContext& context_;
  Module& module_;
  Builder builder_;
  TypeTests& types_;
  SharedVariables& variables_;
  EntryPoint& entry_;
  std::vector<Inst*> parameters_;
  std::vector<KernelArgument>& arguments_;
  uint32_t set_;
  uint32_t used_buffers_ = 0;
};

}  // namespace

bool LowerKernelArguments(PassContext& context) {
  Module& module = context.module();
  if (context.options().physical_addressing && module.pointer_bytes != 8) {
    context.Error(Code::kUnsupported, nullptr, "`--addressing physical` needs a kernel with 64-bit pointers");
    return false;
  }
  module.addressing = spv::AddressingModelLogical;
  module.memory_model = spv::MemoryModelGLSL450;

  // Hosts made for clspv expect literal samplers in set 0.
  const bool for_clspv = context.options().clspv_reflection;
  const LiteralSamplers samplers(context, for_clspv ? 0 : 1);
  if (for_clspv) PlaceRangeConstants(module);
  InstMap<uint32_t> entry_counts;
  size_t most_locals = 0;
  for (const EntryPoint& entry : module.entry_points) {
    ++entry_counts[entry.function];
    most_locals = std::max<size_t>(most_locals, std::ranges::count(entry.function->parameters(), Kind::kLocal, KindOf));
  }
  const auto locals = static_cast<uint32_t>(most_locals);
  const std::vector<Inst*> extern_arrays = FindExternSharedArrays(module);
  kernel_abi::ReserveSpecIds(context, kernel_abi::kFirstLocalSizeId, locals + (extern_arrays.empty() ? 0 : 1));

  TypeTests types;
  SharedVariables shared_variables;
  const InstMap<bool> shares = FindKernelsThatShare(context);
  for (EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModelKernel || !entry.function->entry()) continue;
    entry.model = spv::ExecutionModelGLCompute;
    const std::vector<KernelArgument> literals = samplers.UsedBy(entry.function);
    const bool is_shared = entry_counts[entry.function] > 1 || !context.call_graph().CallsTo(entry.function).empty();
    SharedVariables own_variables;
    Kernel(context, types, shares.Get(entry.function) ? shared_variables : own_variables, entry,
           for_clspv && !samplers.empty() ? 1 : 0)
        .Lower(is_shared || !IsVoid(entry.function->type()));
    entry.kernel_arguments.insert(entry.kernel_arguments.end(), literals.begin(), literals.end());
  }
  if (for_clspv) module.clspv.spare_buffers = CountSpareBuffers(module);
  if (!extern_arrays.empty()) {
    SizeExternSharedArrays(context, extern_arrays,
                           kernel_abi::SpecIdFor(module, kernel_abi::kFirstLocalSizeId + locals));
  }
  return true;
}

}  // namespace spvlegal
