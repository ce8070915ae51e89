#include "passes/layout/carry_values.h"

#include <algorithm>
#include <vector>

#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// From this size on, a move from memory to memory is a copy, which can become a loop.
constexpr uint64_t kCopiedBytes = 256;

class ValueCarrier {
 public:
  ValueCarrier(PassContext& context, const Carriers& carriers)
      : context_(context), module_(context.module()), carriers_(carriers), b_(module_) {}

  void Run() {
    module_.ForEachInst([this](Inst* inst) { JoinLargeMove(inst); });
    std::vector<Inst*> code;
    const auto retype = [this](Inst* value) {
      declared_[value] = value->type();
      value->set_type(carriers_.Of(value->type()));
    };
    module_.ForEachInst([&](Inst* inst) {
      if (IsConcerned(inst)) code.push_back(inst);
    });
    for (Inst* inst : code) retype(inst);
    for (Function* function : module_.functions) {
      retype(function);
      std::ranges::for_each(function->parameters(), retype);
    }
    for (Inst* inst : code) Rewrite(inst);
  }

 private:
  bool IsCarried(Inst* type) const { return carriers_.Of(type) != type; }
  Inst* DeclaredType(const Inst* value) const { return declared_.Get(value) ? declared_.Get(value) : value->type(); }

  bool IsConcerned(const Inst* inst) const {
    if (inst->op() == spv::OpVariable) return false;
    if (inst->op() == spv::OpCopyMemory)
      return !module_.semantics.has_c_memory && IsCarried(Pointee(CopyOp(inst).target()->type()));
    return IsCarried(inst->type()) || std::ranges::any_of(inst->operands(), [this](Operand operand) {
             return operand.is_id() && IsCarried(operand.id()->type());
           });
  }

  void JoinLargeMove(Inst* store) {
    Inst* load = store->previous();
    if (store->op() != spv::OpStore || StoreOp(store).has_mask() || StoreOp(store).value() != load ||
        load->op() != spv::OpLoad || load->size() != 1 || !load->zombie().empty() || !IsCarried(load->type()) ||
        carriers_.Extent(load->type()) <= kCopiedBytes || context_.uses()[load].size() != 1) {
      return;
    }
    Inst* size = module_.Int(module_.U32Type(), carriers_.Extent(load->type()));
    module_.Rewrite(store, spv::OpCopyMemorySized, {AccessedPointer(store), AccessedPointer(load), size});
    load->Erase();
  }

  void Rewrite(Inst* inst) {
    b_.Before(inst);
    switch (inst->op()) {
      case spv::OpLoad: return inst->set_operand(kPointerOperand, b_.CastPointer(AccessedPointer(inst), inst->type()));
      case spv::OpStore:
        Pass(inst, StoreOp::kValue, DeclaredType(StoreOp(inst).value()));
        return inst->set_operand(kPointerOperand, b_.CastPointer(AccessedPointer(inst), AccessedType(inst)));
      case spv::OpCopyMemory: return RewriteCopy(inst);
      case spv::OpFunctionCall:
        for (uint32_t i = 0; i < CallOp(inst).arguments().size(); ++i) {
          Pass(inst, CallOp::kFirstArgument + i, DeclaredType(Callee(inst)->parameters()[i]));
        }
        return RequireSame(inst, DeclaredType(inst), DeclaredType(Callee(inst)));
      case spv::OpReturnValue: return Pass(inst, kSourceOperand, DeclaredType(inst->function()));
      case spv::OpPhi:
        for (const PhiOp::Incoming from : PhiOp(inst).incoming()) {
          b_.BeforeExit(from.block);
          Pass(inst, from.position, DeclaredType(inst));
        }
        return;
      case spv::OpSelect:
        Pass(inst, SelectOp::kIfTrue, DeclaredType(inst));
        return Pass(inst, SelectOp::kIfFalse, DeclaredType(inst));
      case spv::OpCopyLogical:
      case spv::OpCopyObject: return Pass(inst, kSourceOperand, DeclaredType(inst));
      case spv::OpCompositeConstruct: return RewriteConstruct(inst);
      case spv::OpCompositeExtract: return RewriteExtract(inst);
      case spv::OpCompositeInsert: return RewriteInsert(inst);
      case spv::OpUndef: return;
      default: return RewriteOther(inst);
    }
  }

  void RequireSame(const Inst* user, Inst* given, Inst* wanted) {
    if (carriers_.Of(given) == carriers_.Of(wanted) || (!IsCarried(given) && !IsCarried(wanted))) return;
    context_.Error(Code::kUnsupported, user,
                   "`" + DisplayName(IsCarried(given) ? given : wanted) +
                       "` holds data where it has no member, so it cannot be copied member by member to another type");
  }

  // Makes an operand a value of the carrier of `type`.
  void Pass(Inst* user, uint32_t position, Inst* type) {
    Inst* value = user->arg(position);
    RequireSame(user, DeclaredType(value), type);
    user->set_operand(position, Pack(value, carriers_.Of(DeclaredType(value))));
  }

  void RewriteCopy(Inst* copy) {
    Inst* type = Pointee(CopyOp(copy).target()->type());
    RequireSame(copy, Pointee(CopyOp(copy).source()->type()), type);
    if (carriers_.Extent(type) <= kCopiedBytes) {
      for (const uint32_t side : {0, 1}) copy->set_operand(side, b_.CastPointer(copy->arg(side), carriers_.Of(type)));
      return;
    }
    std::vector<Operand> operands(copy->operands().begin(), copy->operands().end());
    operands.insert(operands.begin() + 2, module_.Int(module_.U32Type(), carriers_.Extent(type)));
    module_.Rewrite(copy, spv::OpCopyMemorySized, operands);
  }

  void RewriteConstruct(Inst* construct) {
    const Inst* declared = DeclaredType(construct);
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < construct->size(); ++i) {
      RequireSame(construct, DeclaredType(construct->arg(i)), PartType(declared, i));
      parts.emplace_back(Pack(construct->arg(i), PartType(construct->type(), i)));
    }
    AddFillers(construct->type(), parts);
    module_.Rewrite(construct, spv::OpCompositeConstruct, parts);
  }

  // The indices from `first` on, for the carrier of a composite. Returns the type that they lead to.
  Inst* AppendPath(const Inst* inst, uint32_t first, std::vector<Operand>& operands) {
    const Inst* declared = DeclaredType(inst->arg(first - 1));
    Inst* type = carriers_.Of(DeclaredType(inst->arg(first - 1)));
    for (uint32_t i = first; i < inst->size(); ++i) {
      operands.emplace_back(Lit(inst->literal(i)));
      declared = PartType(declared, inst->literal(i));
      type = PartType(type, inst->literal(i));
      if (!IsStruct(type) || IsStruct(declared)) continue;
      operands.emplace_back(Lit(0));
      type = PartType(type, 0);
    }
    return type;
  }

  void RewriteExtract(Inst* extract) {
    std::vector<Operand> operands = {
        Pack(ExtractOp(extract).composite(), carriers_.Of(DeclaredType(ExtractOp(extract).composite())))};
    Inst* type = AppendPath(extract, ExtractOp::kFirstIndex, operands);
    if (!IsBool(extract->type()) || IsBool(type)) return module_.Rewrite(extract, spv::OpCompositeExtract, operands);
    module_.Rewrite(extract, spv::OpINotEqual, {b_.Emit(spv::OpCompositeExtract, type, operands), module_.Null(type)});
  }

  void RewriteInsert(Inst* insert) {
    std::vector<Operand> operands = {InsertOp(insert).part(), Pack(InsertOp(insert).composite(), insert->type())};
    operands[InsertOp::kPart] = Pack(InsertOp(insert).part(), AppendPath(insert, InsertOp::kFirstIndex, operands));
    module_.Rewrite(insert, spv::OpCompositeInsert, operands);
  }

  // Any other instruction knows only the declared members.
  void RewriteOther(Inst* inst) {
    for (Operand& operand : inst->operands()) {
      if (operand.is_id() && operand.id()->parent()) operand = Unpack(operand.id(), DeclaredType(operand.id()));
    }
    Inst* declared = DeclaredType(inst);
    if (declared == inst->type()) return;
    Inst* plain = b_.Emit(inst->op(), declared, inst->operands());
    plain->set_attributes(inst->attributes());
    inst->set_attributes(nullptr);
    module_.Rewrite(inst, spv::OpCopyObject, {Pack(plain, inst->type())});
  }

  void AddFillers(const Inst* type, std::vector<Operand>& parts) {
    while (IsStruct(type) && parts.size() < type->size()) {
      parts.emplace_back(module_.Undef(type->arg(static_cast<uint32_t>(parts.size()))));
    }
  }

  // To a carrier, or to a part of one, from a constant or a value of the declared type.
  Inst* Pack(Inst* value, Inst* type) {
    if (value->type() == type || IsPointer(type)) return value;
    if (value->op() == spv::OpUndef) return module_.Intern(spv::OpUndef, type, {}, value->attributes());
    if (value->op() == spv::OpConstantNull && value->zombie().empty()) return module_.Null(type);
    if (!IsAggregate(type)) return b_.Select(value, module_.Int(type, 1), module_.Null(type));
    std::vector<Operand> parts;
    if (!IsAggregate(value->type())) parts.emplace_back(Pack(value, PartType(type, 0)));
    for (uint32_t i = 0, count = IsAggregate(value->type()) ? PartsToCopy(value->type()) : 0; i < count; ++i) {
      Inst* part = IsReplicated(value) && value->zombie().empty() ? ListedPart(value, i) : b_.Extract(value, i);
      parts.emplace_back(Pack(part, PartType(type, i)));
    }
    AddFillers(type, parts);
    return b_.Construct(type, parts);
  }

  Inst* Unpack(Inst* value, Inst* type) {
    if (value->type() == type) return value;
    if (!IsAggregate(value->type())) return b_.Compare(spv::OpINotEqual, value, module_.Null(value->type()));
    if (!IsAggregate(type)) return Unpack(b_.Extract(value, 0), type);
    std::vector<Operand> parts;
    for (uint32_t i = 0, count = PartsToCopy(type); i < count; ++i) {
      parts.emplace_back(Unpack(b_.Extract(value, i), PartType(type, i)));
    }
    return b_.Construct(type, parts);
  }

  PassContext& context_;
  Module& module_;
  const Carriers& carriers_;
  Builder b_;
  InstMap<Inst*> declared_;
};

}  // namespace

void CarryValues(PassContext& context, const Carriers& carriers) { ValueCarrier(context, carriers).Run(); }

}  // namespace spvlegal
