#include "passes/pointers/forms/cell_type.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/views.h"
#include "passes/pointers/analysis/specialized_layout.h"
#include "passes/pointers/forms/byte_image.h"

namespace spvlegal {
namespace {

// A uniform buffer of open length is given the size that devices commonly allow.
constexpr uint64_t kOpenUniformBytes = 65536;

Inst* StructOfCells(Module& module, const CellPlan& plan, const Inst* block_like) {
  std::vector<Operand> members;
  std::vector<Decoration> decorations;
  for (const Cell& cell : plan.cells) {
    if (std::cmp_greater_equal(cell.position, UINT32_MAX)) {
      throw FatalError(Code::kLimit, "a part of a variable is past the limit of 4 GiB for an offset");
    }
    decorations.push_back(
        module.NewDecoration(spv::DecorationOffset, {Lit(cell.position)}, static_cast<uint32_t>(members.size())));
    members.emplace_back(cell.type);
  }
  if (block_like) {
    const bool is_buffer_block = block_like->Has(spv::DecorationBufferBlock);
    decorations.push_back(module.NewDecoration(is_buffer_block ? spv::DecorationBufferBlock : spv::DecorationBlock));
  }
  return module.StructType(members, module.NewAttributes({block_like ? block_like->name() : "", {}, 0, decorations}));
}

// Null for a storage buffer, which the host sizes.
Inst* LengthOf(PassContext& context, const Root& root, uint64_t period, uint64_t reach) {
  Module& module = context.module();
  if (IsStorageBuffer(root.variable)) return nullptr;
  SpecializedLayout specialized(module, context.layout());
  if (specialized.IsOpen(root.type)) {
    Inst* bytes = specialized.Times(specialized.Size(root.type), context.layout().Alignment(root.type));
    return specialized.DivideUp(bytes, period);
  }
  uint64_t bytes = context.layout().Extent(root.type);
  if (!HasExplicitLayout(root.variable)) bytes = std::max(reach, context.layout().PaddedExtent(root.type));
  if (TypeContains(IsRuntimeArray)(root.type)) {
    const bool is_uniform = StorageOf(root.variable) == spv::StorageClassUniform;
    if (!is_uniform)
      context.Error(Code::kUnsupported, root.variable, "`" + DisplayName(root.variable) + "` has no fixed size");
    bytes = kOpenUniformBytes;
  }
  return module.Int(module.U32Type(), std::clamp<uint64_t>((bytes + period - 1) / period, 1, 0xFFFFFFFF));
}

void MoveAccessDecorations(Module& module, const Root& root) {
  if (!IsStruct(root.type)) return;
  for (const spv::Decoration kind : {spv::DecorationCoherent, spv::DecorationVolatile, spv::DecorationNonWritable}) {
    const auto count = static_cast<uint32_t>(std::ranges::count(root.type->decorations(), kind, &Decoration::kind));
    if (count != 0 && (kind != spv::DecorationNonWritable || count >= root.type->size())) {
      module.Decorate(root.variable, kind);
    }
  }
}

Inst* NewInitializer(PassContext& context, const Root& root, Inst* type) {
  if (root.owner || !VariableOp(root.variable).initializer()) return nullptr;
  ByteImage image(context.module(), context.layout(), VariableOp(root.variable).initializer());
  Inst* initializer = image.is_zero() ? context.module().Null(type) : image.Read({type}, 0);
  if (!initializer) {
    context.Error(Code::kLimit, root.variable,
                  "the initializer of `" + DisplayName(root.variable) + "` is past the limit of " +
                      std::to_string(limits::kValueParts) + " parts");
  }
  return initializer;
}

}  // namespace

Storage RetypeRoot(PassContext& context, Builder& builder, const Root& root, spv::StorageClass storage,
                   const CellPlan& plan) {
  Module& module = context.module();
  const bool is_block = HasExplicitLayout(root.variable);
  if (is_block) MoveAccessDecorations(module, root);
  // The layout is given in every storage class, so that the initializer can be read at this type.
  Inst* type = plan.is_bare() ? plan.cells[0].type
                              : StructOfCells(module, plan, is_block && plan.period == 0 ? root.type : nullptr);
  if (plan.period != 0) {
    const auto period = static_cast<uint32_t>(plan.period);
    type = module.ArrayType(type, LengthOf(context, root, period, static_cast<uint64_t>(plan.reach)), period);
    if (is_block) type = BlockAround(module, type, root.type);
  }
  return {builder, root, storage, type, NewInitializer(context, root, type)};
}

}  // namespace spvlegal
