#include "passes/integers/lower_integers.h"

#include <algorithm>
#include <set>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/integers/device_memory.h"
#include "passes/integers/native_widths.h"
#include "passes/integers/operations.h"
#include "passes/integers/printf_arguments.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

uint32_t LowWord(const Inst* constant) { return constant->literal(0); }

// A product grows with the square of the width.
constexpr uint32_t kMaxWidth = 1024;

bool HoldsInts(Inst* type) { return type && IsInt(ScalarOf(type)); }

// Of a lane, as a bitcast sees it. The pointers that are left are device addresses.
uint32_t LaneBits(Inst* type) {
  if (IsPointer(type)) return 64;
  return IsBool(ScalarOf(type)) ? 1 : BitWidth(type);
}

class IntegerLowering : public Retyper {
 public:
  explicit IntegerLowering(PassContext& context)
      : Retyper(context), native_(context), limbs_(builder()), words_(limbs_.words()), routines_(limbs_) {}

  bool HasWork() const {
    const auto is_foreign = [&](const Inst* global) { return IsInt(global) && !native_.Has(BitWidth(global)); };
    bool found = std::ranges::any_of(module().interned(), is_foreign);
    if (!found) module().ForEachInst([&](const Inst* inst) { found |= IsWordOnlyOnOtherWidth(inst); });
    return found;
  }

  const NativeWidths& native() const { return native_; }

 private:
  Inst* NewScalarType(Inst* type) override {
    if (!IsInt(type) || native_.Has(BitWidth(type))) return type;
    return BitWidth(type) <= kMaxWidth ? PackedType(module(), BitWidth(type)) : nullptr;
  }

  bool BecomesArray(Inst* vector_type) override { return IsComposite(NewType(ScalarOf(vector_type))); }

  Inst* NewScalarConstant(Inst* constant) override {
    const uint32_t width = BitWidth(constant->type());
    if (constant->op() == spv::OpConstant) return limbs_.Pack(Literal(constant->operands(), width));
    // A host knows how many bytes to give for the usual widths, and will not give others.
    if (width > 32 || CapabilityForWidth(width)) return nullptr;
    return module().Intern(spv::OpSpecConstant, module().U32Type(), constant->operands(), constant->attributes());
  }

  Number Literal(std::span<const Operand> literals, uint32_t width) {
    Number number = limbs_.Constant(width, 0);
    for (uint32_t i = 0; i < number.size() && i < literals.size(); ++i) {
      number.limbs[i] = module().U32(static_cast<uint32_t>(literals[i].literal() & LowBits(width - i * 32)));
    }
    return number;
  }

  static bool IsWordOnlyOnOtherWidth(const Inst* inst) {
    return IsWordOnly(inst) &&
           (BitWidth(inst->type()) != 32 || BitWidth(inst->arg(inst->op() == spv::OpExtInst ? 2 : 0)->type()) != 32);
  }

  bool Wants(const Inst* inst) override { return IsWordOnlyOnOtherWidth(inst); }

  Inst* Index(Inst* value) override {
    words_.set_in_constant(in_constant());
    return Changes(value->type()) ? limbs_.Resize(BitsOf(value, 0), 32, false).limbs[0] : Get(value);
  }

  bool CanConvertAt(Inst* type, spv::StorageClass storage) const {
    if (BitWidth(type) != 8 && BitWidth(type) != 16) return false;
    const PassOptions& options = context().options();
    if (!options.Forbids(BitWidth(type) == 8 ? spv::CapabilityInt8 : spv::CapabilityInt16)) return true;
    if (storage != spv::StorageClassInput && storage != spv::StorageClassOutput) return true;
    constexpr spv::Capability kStorage = spv::CapabilityStorageInputOutput16;
    return BitWidth(type) == 16 && !options.Forbids(kStorage) &&
           (module().Declares(kStorage) || options.Allows(kStorage));
  }

  Inst* FromMemory(Inst* value, spv::StorageClass storage) override {
    if (!CanConvertAt(value->type(), storage)) return nullptr;
    return builder().Emit(spv::OpUConvert, NewType(value->type()), {value});
  }

  Inst* ToMemory(Inst* type, Inst* value, spv::StorageClass storage) override {
    if (!CanConvertAt(type, storage)) return nullptr;
    return builder().Emit(IsSigned(ScalarOf(type)) ? spv::OpSConvert : spv::OpUConvert, type, {value});
  }

  void Refuse(const Inst* where, const std::string& what, Inst* type) override {
    const uint32_t width = HoldsInts(type) ? BitWidth(type) : 0;
    const std::string need = what + " needs " + std::to_string(width) + "-bit integers";
    if (CapabilityForWidth(width)) {
      context().Error(Code::kForbiddenCapability, where, need + ", but Int" + std::to_string(width) + " is forbidden");
    } else if (width > kMaxWidth) {
      context().Error(Code::kLimit, where, need + ", past the limit of " + std::to_string(kMaxWidth) + " bits");
    } else {
      context().Error(Code::kUnsupported, where, need + ", which Vulkan does not have");
    }
  }

  // The bits of a lane of an old value of any scalar type. A scalar stands for each lane.
  Number BitsOf(Inst* value, uint32_t lane) {
    Builder& b = builder();
    Inst* type = ScalarOf(value->type());
    Inst* scalar = LaneOf(value, lane);
    const uint32_t width = LaneBits(type);
    if (Changes(type)) return limbs_.Unpack(scalar, width);
    if (IsBool(type)) return {{words_.Bit(scalar)}, 1};
    if (const std::optional<uint64_t> bits = ConstantBits(scalar))
      return limbs_.Constant(width, static_cast<int64_t>(*bits));
    if (IsInt(type) && width < 32) return {{b.ResizeInt(module().U32Type(), scalar)}, width};
    if (Is(scalar, spv::OpUConvert) && BitWidth(SourceOf(scalar)->type()) == 32) {
      return limbs_.Resize(NumberOf(b.Bitcast(module().U32Type(), SourceOf(scalar))), width, false);
    }
    // OpSpecConstantOp has no bitcast.
    if (in_constant() && IsInt(type) && width == 64) {
      Inst* low = b.Emit(spv::OpSConvert, module().U32Type(), {scalar});
      Inst* high = b.Binary(spv::OpShiftRightLogical, scalar, module().U32(32));
      return {{low, b.Emit(spv::OpSConvert, module().U32Type(), {high})}, width};
    }
    if (width < 32) {
      std::vector<Operand> lanes(32 / width, scalar);
      scalar = b.Construct(module().VectorType(type, 32 / width), lanes);
    }
    return limbs_.Unpack(b.Bitcast(PackedType(module(), width), scalar), width);
  }

  Inst* LaneOf(Inst* value, uint32_t lane) {
    return IsVector(value->type()) ? words_.Extract(Get(value), lane) : Get(value);
  }

  // The new form of a value of the old scalar `type`.
  Inst* FromBits(Inst* type, const Number& bits) {
    Builder& b = builder();
    Inst* low = bits.limbs[0];
    if (Changes(type)) return limbs_.Pack(bits);
    if (IsBool(type)) return words_.Compare(spv::OpINotEqual, words_.Extend(low, 1, false), 0U);
    if (IsInt(type) && (bits.width <= 32 || ConstantBits(bits.limbs[1]) == 0U)) return b.ResizeInt(type, low);
    if (IsInt(type) && Words::IsSignFill(bits.limbs[1], low)) return b.ResizeInt(type, low, true);
    if (bits.width < 32) return b.Extract(b.Bitcast(module().VectorType(type, 32 / bits.width), low), 0);
    return b.Bitcast(type, limbs_.Pack(bits));
  }

  Inst* Lower(Inst* inst) override {
    words_.set_in_constant(in_constant());
    if (!in_constant()) RemarkOn(inst);
    switch (inst->op()) {
      case spv::OpBitcast:
      case spv::OpConvertPtrToU:
      case spv::OpConvertUToPtr: return LowerCast(inst);
      case spv::OpSwitch: return LowerSwitch(inst);
      case spv::OpSelect:
        if (Changes(inst->type())) break;
        return builder().Emit(
            spv::OpSelect, inst->type(),
            {Get(SelectOp(inst).condition()), Get(SelectOp(inst).if_true()), Get(SelectOp(inst).if_false())});
      case spv::OpShiftLeftLogical:
      case spv::OpShiftRightLogical:
      case spv::OpShiftRightArithmetic:
        if (Changes(inst->type())) break;
        return builder().Emit(inst->op(), inst->type(),
                              {Get(BinaryOp(inst).left()), AsWords(BinaryOp(inst).right(), false)});
      default: break;
    }
    if (IsDebugPrintf(inst)) return LowerPrintf(inst);
    if (IsAccessChain(inst->op()) || IsPtrAccessChain(inst->op())) return LowerDeviceChain(inst);
    if (IsImageQuery(inst)) return LowerImageQuery(inst);
    return IsLimbOperation(inst) ? LowerLanes(inst) : WidenOperands(inst);
  }

  // Conversions and casts cost next to nothing.
  void RemarkOn(const Inst* inst) {
    if (!context().options().explain || inst->op() == spv::OpUConvert || inst->op() == spv::OpSConvert) return;
    for (const Operand& operand : inst->operands()) {
      Inst* type = operand.is_id() ? operand.id()->type() : nullptr;
      if (!HoldsInts(type) || !Changes(type) || !IsLimbOperation(inst)) continue;
      const uint32_t width = BitWidth(type);
      const std::optional<spv::Capability> capability = CapabilityForWidth(width);
      std::string reason = "Vulkan has no such type";
      if (capability) {
        reason = "Int" + std::to_string(width) +
                 (context().options().Forbids(*capability) ? " is forbidden" : " was not allowed");
      }
      return context().Remark(inst, std::to_string(width) + "-bit arithmetic is emulated in 32 bits, since " + reason);
    }
  }

  Inst* LowerLanes(Inst* inst) {
    const bool is_pair = IsStruct(inst->type());
    const bool joins_lanes = inst->op() == spv::OpGroupNonUniformAllEqual;
    Inst* type = is_pair ? PartType(inst->type(), 0) : inst->type();
    std::vector<Values> results(is_pair ? 2 : 1);
    std::vector<Scalar> operands(inst->size());
    for (uint32_t lane = 0; lane < Lanes(joins_lanes ? GroupOp(inst).value()->type() : type); ++lane) {
      for (uint32_t i = 0; i < inst->size(); ++i) {
        if (!inst->operands()[i].is_id() || !inst->arg(i)->type()) continue;
        Inst* value = inst->arg(i);
        operands[i] = HoldsInts(value->type()) ? Scalar{BitsOf(value, lane)} : Scalar{{}, LaneOf(value, lane)};
      }
      const std::vector<Scalar> computed = ComputeLane(limbs_, routines_, inst, operands);
      for (size_t i = 0; i < results.size(); ++i) {
        results[i].push_back(computed[i].other ? computed[i].other : FromBits(ScalarOf(type), computed[i].number));
      }
      if (joins_lanes && lane > 0) results[0][0] = words_.Both(results[0][0], results[0][lane]);
    }
    if (!is_pair) return FromLanes(type, results[0]);
    return builder().Construct(NewType(inst->type()), {FromLanes(type, results[0]), FromLanes(type, results[1])});
  }

  Inst* LowerCast(Inst* inst) {
    Inst* source = SourceOf(inst);
    if (IsLogicalPointer(inst->type()) || IsLogicalPointer(source->type())) return nullptr;
    if (Is(source, spv::OpBitcast) && SourceOf(source)->type() == inst->type()) return Get(SourceOf(source));
    std::vector<Number> bits(Lanes(source->type()));
    for (uint32_t lane = 0; lane < bits.size(); ++lane) bits[lane] = BitsOf(source, lane);
    const uint32_t width = LaneBits(inst->type());
    if (inst->op() != spv::OpBitcast) bits[0] = limbs_.Resize(bits[0], width, false);
    Values lanes;
    for (const Number& lane : limbs_.Recut(bits, width)) lanes.push_back(FromBits(ScalarOf(inst->type()), lane));
    return lanes.size() == Lanes(inst->type()) ? FromLanes(inst->type(), lanes) : nullptr;
  }

  Inst* LowerSwitch(Inst* inst) {
    const Number value = BitsOf(SwitchOp(inst).selector(), 0);
    const Number selector = limbs_.Extend(value, false);
    std::vector<Number> cases;
    std::vector<Operand> operands = {selector.limbs[0], SwitchOp(inst).default_target()};
    bool cases_are_words = true;
    for (uint32_t i = SwitchOp::kFirstCase; i < inst->size(); i += value.size() + 1) {
      cases.push_back(Literal(inst->operands().subspan(i), value.width));
      const std::vector<Inst*>& limbs = cases.back().limbs;
      cases_are_words &= std::count(limbs.begin() + 1, limbs.end(), module().U32(0)) + 1 == value.size();
      operands.insert(operands.end(), {Lit(LowWord(limbs[0])), inst->arg(i + value.size())});
    }
    if (cases_are_words) {
      // A selector beyond one word has to take the default.
      std::set<uint32_t> taken;
      for (const Number& each : cases) taken.insert(LowWord(each.limbs[0]));
      uint32_t unused = 0;
      while (taken.contains(unused)) ++unused;
      Inst* fits = limbs_.Equal(selector, limbs_.Resize(NumberOf(selector.limbs[0]), selector.width, false));
      operands[0] = words_.Select(fits, selector.limbs[0], module().U32(unused));
    } else {
      operands[0] = module().U32(0);
      for (uint32_t i = 1; i <= cases.size(); ++i) {
        operands[0] = words_.Select(limbs_.Equal(value, cases[i - 1]), module().U32(i), operands[0].id());
        operands[size_t{i} * 2] = Lit(i);
      }
    }
    module().Rewrite(inst, spv::OpSwitch, operands);
    return inst;
  }

  // An old integer scalar or vector, with each lane resized to a word.
  Inst* AsWords(Inst* value, bool is_signed) {
    if (!Changes(value->type())) return Get(value);
    Values lanes(Lanes(value->type()));
    for (uint32_t i = 0; i < lanes.size(); ++i) lanes[i] = limbs_.Resize(BitsOf(value, i), 32, is_signed).limbs[0];
    return Gather(builder(), module().VectorType(module().U32Type(), Lanes(value->type())), lanes);
  }

  // An index into a device address is signed and can reach past 4 GiB, so it must be known to fit a word.
  Inst* LowerDeviceChain(Inst* inst) {
    for (Operand& index : inst->operands().subspan(ChainOp::kFirstIndex)) {
      if (!Changes(index.id()->type())) {
        index = Get(index.id());
        continue;
      }
      const Number number = limbs_.Extend(BitsOf(index.id(), 0), true);
      if (number.size() > 2 || (number.size() == 2 && !Words::IsSignFill(number.limbs[1], number.limbs[0])))
        return nullptr;
      index = number.limbs[0];
    }
    return inst;
  }

  Inst* LowerImageQuery(Inst* inst) {
    std::vector<Operand> operands = {ImageOp(inst).image()};
    constexpr uint32_t kLevel = 1;
    if (inst->size() > kLevel) operands.emplace_back(AsWords(inst->arg(kLevel), false));
    Values lanes(Lanes(inst->type()));
    Inst* sizes = builder().Emit(inst->op(), module().VectorType(module().U32Type(), Lanes(inst->type())), operands);
    for (uint32_t i = 0; i < lanes.size(); ++i) {
      lanes[i] =
          FromBits(ScalarOf(inst->type()), limbs_.Resize(NumberOf(LaneOf(sizes, i)), BitWidth(inst->type()), false));
    }
    return FromLanes(inst->type(), lanes);
  }

  // Image instructions take coordinates, offsets and texels of any width.
  Inst* WidenOperands(Inst* inst) {
    if (Changes(inst->type()) || grammar::ClassOf(inst->op()) != grammar::OpClass::kImage) return nullptr;
    for (Operand& operand : inst->operands()) {
      if (!operand.is_id() || !Changes(operand.id()->type())) continue;
      Inst* type = operand.id()->type();
      if (!HoldsInts(type) || BitWidth(type) > 32) return nullptr;
      const bool is_signed = IsSigned(ScalarOf(type));
      operand = builder().Bitcast(module().VectorType(module().IntType(32, is_signed), Lanes(type)),
                                  AsWords(operand.id(), is_signed));
    }
    return inst;
  }

  // A number of several limbs is printed in hexadecimal.
  Inst* LowerPrintf(Inst* inst) {
    RewritePrintfArguments(module(), inst, [&](Inst* argument, const Conversion& conversion) -> Printed {
      Inst* type = argument->type();
      if (!HoldsInts(type) || !Changes(type)) return {conversion.Text(), {Get(argument)}};
      if (BitWidth(type) <= 32) {
        return {conversion.Text(), {AsWords(argument, conversion.letter == "d" || conversion.letter == "i")}};
      }
      Printed printed = {conversion.letter == "x" || conversion.letter == "X" ? "" : "0x", {}};
      for (uint32_t i = 0; i < LimbCount(BitWidth(type)); ++i)
        printed.format += conversion.letter == "X" ? "%08X" : "%08x";
      printed.format = JoinLanes(conversion.letter.empty() ? "" : printed.format, Lanes(type));
      for (uint32_t lane = 0; lane < Lanes(type); ++lane) {
        const Number number = limbs_.Extend(BitsOf(argument, lane), false);
        printed.arguments.insert(printed.arguments.end(), number.limbs.rbegin(), number.limbs.rend());
      }
      return printed;
    });
    return inst;
  }

  NativeWidths native_;
  Limbs limbs_;
  Words& words_;
  Routines routines_;
};

}  // namespace

bool HasOtherWidths(const Module& module) {
  const auto is_other_width = [](const Inst* global) { return IsInt(global) && BitWidth(global) != 32; };
  return std::ranges::any_of(module.interned(), is_other_width);
}

bool LowerIntegers(PassContext& context) {
  if (!HasOtherWidths(context.module())) return false;
  IntegerLowering lowering(context);
  if (!lowering.HasWork()) return false;
  const bool changed = HoldDeviceIntegersInWords(context, lowering.native());
  return lowering.Run() || changed;
}

}  // namespace spvlegal
