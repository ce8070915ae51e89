#include "passes/abi/padding.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/query.h"
#include "passes/abi/hidden_bytes.h"

namespace spvlegal {
namespace {

// A longer gap aligns something rather than hides a member.
constexpr uint64_t kMaxGapBytes = 64;

class Filler {
 public:
  explicit Filler(PassContext& context)
      : module_(context.module()), layout_(context.layout()), hidden_(FindHiddenBytes(module_, layout_)) {}

  bool Run() {
    bool changed = false;
    // Operands come before their users.
    for (size_t i = 0, count = module_.interned().size(); i < count; ++i) {
      Inst* global = module_.interned()[i];
      twins_[global] = TwinOf(global);
      changed |= twins_.Get(global) != global;
    }
    if (!changed) return false;
    for (Inst* variable : module_.variables) Retype(variable);
    for (Function* function : module_.functions) {
      Retype(function);
      for (Inst* parameter : function->parameters()) Retype(parameter);
      function->ForEachInst([this](Inst* inst) { Retype(inst); });
    }
    return true;
  }

 private:
  Inst* Twin(Inst* global) const { return twins_.Get(global) ? twins_.Get(global) : global; }

  Inst* TwinOf(Inst* global) {
    if (IsDeviceAddress(global)) return global;
    std::vector<Operand> operands(global->operands().begin(), global->operands().end());
    Inst* type = global->type() ? Twin(global->type()) : nullptr;
    bool changed = type != global->type();
    for (Operand& operand : operands) {
      if (!operand.is_id() || Twin(operand.id()) == operand.id()) continue;
      operand = Twin(operand.id());
      changed = true;
    }
    const Attributes* attributes = global->attributes();
    if (IsStruct(global) && (changed || hidden_.Get(global).need_members)) {
      attributes = AddFillers(global, operands);
      changed |= operands.size() != global->size();
    }
    if (!changed) return global;
    spv::Op op = global->op();
    // The fillers cannot repeat the one part.
    if (IsStruct(type) && IsReplicated(global)) {
      operands.resize(global->type()->size(), Operand(operands[0]));
      op = op == spv::OpConstantCompositeReplicateEXT ? spv::OpConstantComposite : spv::OpSpecConstantComposite;
    }
    if (op == spv::OpConstantComposite || op == spv::OpSpecConstantComposite) Complete(type, operands);
    return module_.Intern(op, type, operands, attributes);
  }

  // Also spells out the offsets, since the members' sizes may have changed.
  const Attributes* AddFillers(Inst* type, std::vector<Operand>& members) {
    std::vector<Decoration> decorations(type->decorations().begin(), type->decorations().end());
    const HiddenBytes hidden = hidden_.Get(type);
    uint64_t end = 0;
    const auto fill_to = [&](uint64_t start, uint64_t longest = kMaxGapBytes) {
      while (hidden.need_members && end < start && start - end <= longest) {
        uint32_t size = 4;
        while (end % size != 0 || end + size > start) size /= 2;
        decorations.push_back(
            module_.NewDecoration(spv::DecorationOffset, {Lit(end)}, static_cast<uint32_t>(members.size())));
        members.emplace_back(module_.IntType(size * 8));
        end += size;
      }
    };
    uint64_t alignment = 1;
    for (const auto& [old_offset, index] : MembersByOffset(layout_, type)) {
      Shape member = Layout::Part({type}, index);
      member.type = members[index].id();
      const bool shifts = old_offset < end && end < Layout::kHuge && MayShift(module_, type);
      const uint64_t offset = shifts ? RoundUp(end, layout_.Alignment(member)) : old_offset;
      decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(offset)}, index));
      fill_to(offset);
      const bool is_open = IsOpenArray(member.type);
      const bool is_array = IsArray(member.type) && layout_.Size(member) <= kMaxPayloadBytes;
      // Fourth lanes that no offset of a neighbour reveals. Those of an array lie between its elements.
      if (hidden.in_fourth_lanes && !is_open && end <= offset && (is_array || MayShift(module_, type))) {
        Inst* vector = is_array ? member.type->arg(0) : member.type;
        const uint64_t stride = is_array ? layout_.Stride(member) : layout_.PaddedSize(member);
        const uint64_t count = is_array ? PartCount(member.type).value_or(0) : 1;
        for (uint64_t i = 0; HasThreeLanes(vector) && i < count; ++i) {
          end = offset + i * stride + layout_.Size(vector);
          fill_to(offset + (i + 1) * stride);
        }
      }
      end = std::max(end, is_open ? Layout::kHuge : offset + layout_.Size(member));
      // Not a vector's own, which languages disagree on.
      alignment = std::max<uint64_t>(
          alignment, std::min(layout_.Alignment(ScalarOf(member.type)), IsScalar(member.type) ? 8U : 4U));
    }
    fill_to(std::min(hidden.room, hidden.payload_end), kMaxPayloadBytes);
    if (hidden.in_fourth_lanes) alignment = layout_.Alignment(type);
    if (!type->Has(spv::DecorationCPacked)) fill_to(std::min(hidden.room, RoundUp(end, alignment)));
    Attributes attributes = type->attributes() ? *type->attributes() : Attributes();
    attributes.decorations = decorations;
    return module_.NewAttributes(attributes);
  }

  void Complete(const Inst* type, std::vector<Operand>& parts) {
    while (IsStruct(type) && parts.size() < type->size()) {
      parts.emplace_back(module_.Null(type->arg(static_cast<uint32_t>(parts.size()))));
    }
  }

  void Retype(Inst* inst) {
    if (inst->type()) inst->set_type(Twin(inst->type()));
    for (Operand& operand : inst->operands()) {
      if (operand.is_id()) operand = Twin(operand.id());
    }
    if (inst->op() != spv::OpCompositeConstruct || !IsStruct(inst->type())) return;
    std::vector<Operand> parts(inst->operands().begin(), inst->operands().end());
    Complete(inst->type(), parts);
    module_.Rewrite(inst, inst->op(), parts);
  }

  Module& module_;
  Layout& layout_;
  InstMap<HiddenBytes> hidden_;
  InstMap<Inst*> twins_;
};

}  // namespace

bool FillPadding(PassContext& context) { return context.module().Mentions(spv::OpBitcast) && Filler(context).Run(); }

}  // namespace spvlegal
