#include "core/reflection/reflection.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/analysis/layout.h"
#include "core/binary/reader.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/ir/workgroup_size.h"
#include "core/reflection/entry_notes.h"
#include "core/reflection/requirements.h"
#include "core/reflection/variable_use.h"

namespace spvlegal::reflection {
namespace {

std::string ScalarName(const Inst* type) {
  if (IsBool(type)) return "bool";
  if (IsPointer(type)) return "address";
  if (IsFloat(type)) return "f" + std::to_string(BitWidth(type));
  return IsInt(type) ? (IsSigned(type) ? "i" : "u") + std::to_string(BitWidth(type)) : "opaque";
}

std::optional<uint64_t> DefaultBits(const Inst* constant) {
  switch (constant->op()) {
    case spv::OpSpecConstantTrue: return 1;
    case spv::OpSpecConstantFalse: return 0;
    case spv::OpSpecConstant: {
      const uint64_t high = constant->size() > 1 ? constant->literal(1) : 0;
      return ((high << 32) | constant->literal(0)) & LowBits(BitWidth(constant->type()));
    }
    default: return ConstantBits(constant);
  }
}

Extent ExtentOf(const Inst* constant) {
  return {DefaultBits(constant), constant->DecorationValue(spv::DecorationSpecId)};
}

// Adding 0 is how a signed specialization constant becomes an axis of the unsigned WorkgroupSize.
Extent ExtentOfAxis(const Inst* axis) {
  if (axis->op() != spv::OpSpecConstantOp || ConstantOp(axis).op() != spv::OpIAdd) return ExtentOf(axis);
  const std::span<Operand> terms = ConstantOp(axis).operands();
  return ExtentOf(ConstantBits(terms[BinaryOp::kRight].id()) == 0U ? terms[BinaryOp::kLeft].id() : axis);
}

std::optional<Extent> LengthOf(const Inst* array) {
  return IsRuntimeArray(array) ? std::nullopt : std::optional(ExtentOf(ArrayLength(array)));
}

// On the variable, or on every member of its block.
bool IsMarked(const Inst* variable, spv::Decoration kind) {
  if (variable->Has(kind)) return true;
  const Inst* block = InnermostElement(Pointee(variable->type()));
  if (!IsStruct(block)) return false;
  for (uint32_t member = 0; member < block->size(); ++member) {
    if (!block->Has(kind, member)) return false;
  }
  return true;
}

bool MayBeWritten(const Inst* variable) {
  const std::optional<DescriptorKind> kind = DescriptorKindOf(variable);
  return (kind == DescriptorKind::kStorageBuffer || kind == DescriptorKind::kStorageImage ||
          kind == DescriptorKind::kStorageTexelBuffer || kind == DescriptorKind::kOther) &&
         !IsMarked(variable, spv::DecorationNonWritable);
}

bool CountsSubgroups(const Inst* variable) {
  const uint32_t built_in = variable->DecorationValue(spv::DecorationBuiltIn).value_or(0);
  return built_in >= spv::BuiltInSubgroupSize && built_in <= spv::BuiltInSubgroupLocalInvocationId;
}

Image ImageOf(const Inst* type) {
  const ImageType image(type);
  return {std::string(grammar::EnumerantName(grammar::Kind::kDim, image.dim)), image.arrayed, image.multisampled,
          std::string(grammar::EnumerantName(grammar::Kind::kImageFormat, image.format)),
          ScalarName(image.sampled_type)};
}

// An image and a sampler at one binding are the halves of a combined image sampler.
DescriptorKind WholeKind(DescriptorKind kind) {
  const bool is_half = kind == DescriptorKind::kSampler || kind == DescriptorKind::kSampledImage;
  return is_half ? DescriptorKind::kCombinedImageSampler : kind;
}

void AddAlias(Descriptor& descriptor, const Descriptor& alias) {
  descriptor.access.read |= alias.access.read;
  descriptor.access.write |= alias.access.write;
  if (descriptor.kind != alias.kind) descriptor.kind = DescriptorKind::kCombinedImageSampler;
  if (!descriptor.image) descriptor.image = alias.image;
  if (!alias.count || (descriptor.count && descriptor.count->value < alias.count->value))
    descriptor.count = alias.count;
}

// Several variables can be views of one descriptor. The first gives the name and the layout.
std::vector<Descriptor> MergeAliases(std::vector<Descriptor> all) {
  const auto place = [](const Descriptor& each) { return std::tuple(each.set, each.binding, WholeKind(each.kind)); };
  std::ranges::stable_sort(all, {}, place);
  std::vector<Descriptor> merged;
  for (Descriptor& each : all) {
    if (merged.empty() || place(merged.back()) != place(each)) {
      merged.push_back(std::move(each));
    } else {
      AddAlias(merged.back(), each);
    }
  }
  return merged;
}

class Reflector {
 public:
  Reflector(const Module& module, const Target& target) : module_(module), layout_(module), result_{target} {}

  Interface Run(std::span<const EntryNotes> notes) {
    const VariableUse uses(module_);
    const Requirements requirements = ModuleRequirements(module_, result_.target);
    const std::vector<SpecConstant> spec_constants = SpecConstants();
    for (const EntryPoint& source : module_.entry_points) {
      Entry entry = {
          .name = source.name, .model = source.model, .spec_constants = spec_constants, .requirements = requirements};
      if (HasWorkgroups(source.model)) entry.workgroup_size = WorkgroupSize(source);
      bool writable = false;
      for (const auto& [index, use] : uses.Of(source)) {
        AddVariable(use, entry);
        writable |= MayBeWritten(use.variable);
      }
      const auto own = std::ranges::find_if(
          notes, [&](const EntryNotes& each) { return each.name == source.name && each.model == source.model; });
      entry.needs_full_subgroups &= own != notes.end() && own->was_kernel;
      entry.descriptors = MergeAliases(std::move(entry.descriptors));
      if (own != notes.end()) AddNotes(*own, entry);
      AddStageRequirements(source, writable, result_.target, entry.requirements);
      if (entry.required_subgroup_size != 0) AddSubgroupSizeControl(result_.target, entry.requirements);
      result_.entry_points.push_back(std::move(entry));
    }
    return std::move(result_);
  }

 private:
  std::vector<SpecConstant> SpecConstants() const {
    std::vector<SpecConstant> constants;
    for (const Inst* constant : module_.pinned) {
      const std::optional<uint32_t> id = constant->DecorationValue(spv::DecorationSpecId);
      if (!id || !IsScalar(constant->type())) continue;
      // A bool is given as a VkBool32.
      const uint32_t size = IsBool(constant->type()) ? 4 : BitWidth(constant->type()) / 8;
      constants.push_back(
          {std::string(constant->name()), *id, ScalarName(constant->type()), size, DefaultBits(constant).value_or(0)});
    }
    std::ranges::stable_sort(constants, {}, &SpecConstant::id);
    constants.erase(std::ranges::unique(constants, {}, &SpecConstant::id).begin(), constants.end());
    return constants;
  }

  std::array<Extent, 3> WorkgroupSize(const EntryPoint& entry) const {
    std::span<const Operand> axes;
    for (const ExecutionMode& mode : entry.modes) {
      if (mode.mode == spv::ExecutionModeLocalSize || mode.mode == spv::ExecutionModeLocalSizeId) axes = mode.operands;
    }
    if (const Inst* constant = FindWorkgroupSize(module_)) {
      axes = constant->op() == spv::OpSpecConstantOp ? std::span<Operand>() : constant->operands();
    }
    std::array<Extent, 3> size;
    for (size_t i = 0; axes.size() == size.size() && i < size.size(); ++i) {
      size[i] = axes[i].is_id() ? ExtentOfAxis(axes[i].id()) : Extent{axes[i].literal()};
    }
    return size;
  }

  void AddVariable(const VariableUse::Use& use, Entry& entry) {
    const Inst* variable = use.variable;
    Inst* type = Pointee(variable->type());
    const spv::StorageClass storage = StorageOf(variable);
    // A descriptor heap has no binding.
    if (storage == spv::StorageClassUniformConstant && variable->Has(spv::DecorationBuiltIn)) return;
    if (const std::optional<DescriptorKind> kind = DescriptorKindOf(variable)) {
      entry.descriptors.push_back(DescriptorOf(use, *kind));
    } else if (storage == spv::StorageClassPushConstant && IsStruct(type)) {
      entry.push_constants = {std::string(variable->name()), RoundUp(layout_.Size(type), 4), StructIndex(type)};
    } else if (storage == spv::StorageClassWorkgroup) {
      // Blocks lie over one another.
      const uint64_t start = IsBlock(type) ? 0 : RoundUp(entry.workgroup_bytes, std::max(layout_.Alignment(type), 4U));
      entry.workgroup_bytes = std::max(entry.workgroup_bytes, start + WorkgroupBytes(type));
    } else if (storage == spv::StorageClassInput || storage == spv::StorageClassOutput) {
      entry.needs_full_subgroups |= CountsSubgroups(variable);
      (storage == spv::StorageClassInput ? entry.inputs : entry.outputs).push_back(FieldOf(variable, kNoMember, type));
    }
  }

  // A bool takes a word. What the host sizes is left out.
  uint64_t WorkgroupBytes(Inst* type) {
    if (IsSpecializableArray(type)) return 0;
    const uint64_t size = layout_.PaddedSize({type});
    return IsBool(ScalarOf(InnermostElement(type))) ? 4 * size : size;
  }

  Descriptor DescriptorOf(const VariableUse::Use& use, DescriptorKind kind) {
    const Inst* variable = use.variable;
    Inst* type = Pointee(variable->type());
    Inst* element = InnermostElement(type);
    Descriptor descriptor = {std::string(variable->name()),
                             variable->DecorationValue(spv::DecorationDescriptorSet).value_or(0),
                             variable->DecorationValue(spv::DecorationBinding).value_or(0), kind};
    if (IsArray(type)) descriptor.count = LengthOf(type);
    descriptor.access = {use.access.read && !IsMarked(variable, spv::DecorationNonReadable),
                         use.access.write && MayBeWritten(variable)};
    descriptor.input_attachment_index = variable->DecorationValue(spv::DecorationInputAttachmentIndex);
    if (IsStruct(element)) descriptor.structure = StructIndex(element);
    if (element->op() == spv::OpTypeSampledImage) element = ElementType(element);
    if (element->op() == spv::OpTypeImage) descriptor.image = ImageOf(element);
    return descriptor;
  }

  // Of a variable, or of a member of a struct.
  Field FieldOf(const Inst* owner, uint32_t member, Inst* type) {
    const auto decoration = [&](spv::Decoration kind) { return owner->DecorationValue(kind, member); };
    Field field = {std::string(owner->name()), TypeOf(type)};
    if (member != kNoMember) {
      const Decoration* name = owner->FindDecoration(kMemberName, member);
      field.name = name ? DecodeString(name->operands) : "";
      field.offset = decoration(spv::DecorationOffset);
    }
    field.location = decoration(spv::DecorationLocation);
    field.component = decoration(spv::DecorationComponent);
    field.index = decoration(spv::DecorationIndex);
    if (const std::optional<uint32_t> built_in = decoration(spv::DecorationBuiltIn)) {
      field.built_in = grammar::EnumerantName(grammar::Kind::kBuiltIn, *built_in);
    }
    if (field.type.columns > 1) {
      field.type.matrix_stride = decoration(spv::DecorationMatrixStride);
      field.type.row_major = owner->Has(spv::DecorationRowMajor, member);
    }
    return field;
  }

  Type TypeOf(Inst* type) {
    Type result;
    for (; IsArray(type); type = ElementType(type)) {
      result.array.push_back({LengthOf(type), type->DecorationValue(spv::DecorationArrayStride)});
    }
    if (IsStruct(type)) {
      result.structure = StructIndex(type);
      return result;
    }
    if (IsMatrix(type)) {
      result.columns = type->literal(1);
      type = ElementType(type);
    }
    result.lanes = Lanes(type);
    result.scalar = ScalarName(ScalarOf(type));
    return result;
  }

  uint32_t StructIndex(Inst* type) {
    if (const auto found = indices_.find(type->index()); found != indices_.end()) return found->second;
    Struct result = {std::string(type->name())};
    if (type->Has(spv::DecorationOffset, 0)) result.size = layout_.Size(type);
    for (uint32_t i = 0; i < type->size(); ++i) result.members.push_back(FieldOf(type, i, type->arg(i)));
    result_.structs.push_back(std::move(result));
    return indices_[type->index()] = static_cast<uint32_t>(result_.structs.size() - 1);
  }

  const Module& module_;
  Layout layout_;
  Interface result_;
  std::map<uint32_t, uint32_t> indices_;
};

}  // namespace

Interface Reflect(std::span<const uint32_t> words, const Target& target, std::span<const EntryNotes> notes) {
  Module module;
  ReadModule(words, module);
  return Reflector(module, target).Run(notes);
}

}  // namespace spvlegal::reflection
