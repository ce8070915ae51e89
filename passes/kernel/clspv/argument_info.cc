#include "passes/kernel/clspv/argument_info.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/ir/query.h"
#include "passes/kernel/abi/value_blocks.h"
#include "passes/kernel/image_shape.h"

namespace spvlegal {
namespace {

// OpenCL's CL_KERNEL_ARG_ constants.
enum Address : uint16_t { kGlobal = 0x119B, kLocal, kConstant, kPrivate };
enum Access : uint16_t { kReadOnly = 0x11A0, kNoAccess = 0x11A3 };
enum Qualifier : uint8_t { kConst = 1, kRestrict = 2, kVolatile = 4 };

// The items of the string that starts with `prefix`. Each ends in a comma, and a template's may hold some.
std::vector<std::string> ListAfter(const Module& module, const std::string& prefix) {
  std::vector<std::string> items;
  for (const Inst* global : module.interned()) {
    if (global->op() != spv::OpString || !global->name().starts_with(prefix)) continue;
    std::string item;
    int depth = 0;
    for (const char letter : global->name().substr(prefix.size())) {
      depth += static_cast<int>(letter == '<') - static_cast<int>(letter == '>');
      if (letter == ',' && depth == 0) {
        items.push_back(std::exchange(item, {}));
      } else {
        item += letter;
      }
    }
    break;
  }
  return items;
}

std::string ImageName(const ImageShape& shape) {
  return "image" + std::to_string(shape.axes) + "d" + (shape.dim == spv::DimBuffer ? "_buffer" : "") +
         (shape.is_arrayed ? "_array" : "") + (shape.is_multisampled ? "_msaa" : "") + "_t";
}

// SPIR-V does not say which integers are unsigned.
std::string ScalarName(const Inst* type) {
  if (IsBool(type)) return "bool";
  switch (BitWidth(type)) {
    case 8: return "char";
    case 16: return IsInt(type) ? "short" : "half";
    case 64: return IsInt(type) ? "long" : "double";
    default: return IsInt(type) ? "int" : "float";
  }
}

std::string TypeName(const Inst* type) {
  if (IsScalar(type)) return ScalarName(type);
  if (IsVector(type)) return TypeName(ElementType(type)) + std::to_string(Lanes(type));
  if (IsPointer(type) || IsArray(type)) return TypeName(IsArray(type) ? ElementType(type) : Pointee(type)) + "*";
  if (Is(type, spv::OpTypeImage)) return ImageName(ImageShape(type));
  if (Is(type, spv::OpTypeSampler)) return "sampler_t";
  if (!IsStruct(type)) return "void";
  // LLVM writes struct.Name.
  std::string name(type->name());
  if (const size_t dot = name.find('.'); dot != std::string::npos) name[dot] = ' ';
  return name.empty() ? "struct" : name;
}

uint32_t AddressOf(const Inst* parameter) {
  const Inst* type = parameter->type();
  if (Is(type, spv::OpTypeImage)) return kGlobal;
  if (!IsPointer(type) || IsValueBehindPointer(parameter)) return kPrivate;
  if (StorageOf(type) == spv::StorageClassWorkgroup) return kLocal;
  return StorageOf(type) == spv::StorageClassUniformConstant ? kConstant : kGlobal;
}

uint32_t QualifiersIn(const std::string& text) {
  const auto bit = [&](std::string_view word, uint32_t value) {
    return text.find(word) != std::string::npos ? value : 0;
  };
  return bit("const", kConst) | bit("restrict", kRestrict) | bit("volatile", kVolatile);
}

// NoWrite does not mean `const`: optimizers infer it.
uint32_t QualifiersOf(const Inst* parameter) {
  uint32_t bits = 0;
  if (AddressOf(parameter) == kPrivate) return bits;
  if (AddressOf(parameter) == kConstant) bits |= kConst;
  if (HasAttribute(parameter, spv::FunctionParameterAttributeNoAlias)) bits |= kRestrict;
  if (parameter->Has(spv::DecorationVolatile)) bits |= kVolatile;
  return bits;
}

}  // namespace

void NoteArgumentInfo(const Module& module, EntryPoint& entry) {
  const std::vector<std::string> types = ListAfter(module, "kernel_arg_type." + entry.name + ".");
  const std::vector<std::string> qualifiers = ListAfter(module, "kernel_arg_type_qual." + entry.name + ".");
  const size_t count = entry.kernel_arguments.size();
  for (KernelArgument& argument : entry.kernel_arguments) {
    const Inst* parameter = entry.function->parameters()[argument.ordinal];
    const Inst* type = IsValueBehindPointer(parameter) ? Pointee(parameter->type()) : parameter->type();
    ClspvArgumentNotes& notes = argument.clspv;
    const bool has_name = types.size() == count && !types[argument.ordinal].empty();
    notes.type_name = has_name ? types[argument.ordinal] : TypeName(type);
    notes.address_qualifier = AddressOf(parameter);
    notes.access_qualifier = kNoAccess;
    if (Is(type, spv::OpTypeImage)) notes.access_qualifier = uint32_t{kReadOnly} + ImageShape(type).access;
    notes.type_qualifiers =
        qualifiers.size() == count ? QualifiersIn(qualifiers[argument.ordinal]) : QualifiersOf(parameter);
  }
}

}  // namespace spvlegal
