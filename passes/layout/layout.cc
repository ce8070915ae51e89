#include "passes/layout/layout.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr int kUnionRounds = 8;

void WidenAddresses(Module& module) {
  if (module.semantics.has_c_layout || module.pointer_bytes == 8 ||
      std::ranges::none_of(module.variables, MayBeBufferArray) ||
      module.MentionsAny({spv::OpConvertPtrToU, spv::OpConvertUToPtr, spv::OpCopyMemorySized, spv::OpPtrAccessChain,
                          spv::OpInBoundsPtrAccessChain, spv::OpPtrDiff})) {
    return;
  }
  TypeContains holds_reference(IsReference);
  bool is_observable = std::ranges::any_of(module.interned(), [&](const Inst* type) {
    return IsAggregate(type) && (type->Has(spv::DecorationOffset, 0) || type->Has(spv::DecorationArrayStride)) &&
           holds_reference(type);
  });
  module.ForEachInst([&](const Inst* inst) {
    is_observable |= inst->op() == spv::OpBitcast && (IsPointer(inst->type()) || IsPointer(SourceOf(inst)->type()));
  });
  if (!is_observable) module.pointer_bytes = 8;
}

bool IsBytes(const Inst* type) { return IsArray(type) && IsInt(ElementType(type)) && BitWidth(ElementType(type)) == 8; }

// A pointer to a member, taken as one to another type.
struct MemberView {
  Inst* holder;
  uint32_t member;
  Inst* type;
};

bool MayBeUnion(const Module& module, const Inst* type) {
  if (!IsStruct(type) || type->size() == 0 || HasOwnLayout(type)) return false;
  return IsBytes(type->arg(type->size() - 1)) || (module.from_zig && type->size() == 1);
}

std::vector<MemberView> FindUnionViews(const Module& module) {
  std::vector<MemberView> views;
  module.ForEachInst([&](const Inst* cast) {
    if (cast->op() != spv::OpBitcast || !IsLogicalPointer(cast->type()) || !IsPointer(SourceOf(cast)->type())) return;
    const Inst* source = SourceOf(cast);
    if (Inst* whole = Pointee(source->type()); module.from_zig && MayBeUnion(module, whole) && whole->size() == 1) {
      views.push_back({whole, 0, Pointee(cast->type())});
    }
    if (!IsAccessChain(source->op()) || ChainOp(source).indices().size() != 1) return;
    if (Inst* holder = Pointee(ChainOp(source).base()->type()); MayBeUnion(module, holder)) {
      views.push_back({holder, static_cast<uint32_t>(ConstantBits(source->arg(ChainOp::kFirstIndex)).value_or(0)),
                       Pointee(cast->type())});
    }
  });
  // A view that holds the struct is a way back to its owner.
  std::erase_if(views, [](const MemberView& view) {
    return TypeContains([&](const Inst* part) { return part == view.holder; })(view.type);
  });
  return views;
}

// Zig declares a union as its most aligned member, then its discriminant and its padding in bytes, and gives no
// offsets. That member may be larger than its type, which shows only when another is laid over it.
bool ReserveRoomInUnions(const Module& module, Layout& layout) {
  const std::vector<MemberView> views = FindUnionViews(module);
  // A union that is the view of another may be declared after it.
  bool changed = true;
  bool reserved = false;
  for (int round = 0; round < kUnionRounds && std::exchange(changed, false); ++round) {
    for (const auto& [holder, member, type] : views) {
      uint32_t next = member + 1;
      while (next < holder->size() && IsBytes(holder->arg(next))) ++next;
      const uint64_t end = next < holder->size() ? layout.PartOffset({holder}, next) : layout.Size(holder);
      if (layout.Size(type) <= end - layout.PartOffset({holder}, member)) continue;
      layout.Reserve(holder, member, layout.Size(type));
      reserved = changed = true;
    }
  }
  return reserved;
}

}  // namespace

bool FixLayout(PassContext& context) {
  Module& module = context.module();
  const uint32_t given_bytes = module.pointer_bytes;
  WidenAddresses(module);
  context.layout().Forget();
  const bool has_unions = module.values_are_bytes && !module.semantics.has_c_layout;
  return (has_unions && ReserveRoomInUnions(module, context.layout())) || module.pointer_bytes != given_bytes;
}

}  // namespace spvlegal
