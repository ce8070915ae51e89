#include <nlohmann/json.hpp>

#include "core/grammar/grammar.h"
#include "core/reflection/reflection.h"

namespace spvlegal::reflection {
namespace {

using Json = nlohmann::ordered_json;

// Rises only if the meaning of a key changes. New keys may come without it.
constexpr int kVersion = 1;

template <typename T>
void SetIfKnown(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

void SetIfKnown(Json& object, const char* key, const std::string& value) {
  if (!value.empty()) object[key] = value;
}

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json Named(const std::string& name) {
  Json object = Json::object();
  SetIfKnown(object, "name", name);
  return object;
}

// A runtime array has length 0.
void SetExtent(Json& object, const std::string& key, const std::optional<Extent>& extent) {
  object[key] = extent ? OrNull(extent->value) : Json(0);
  if (extent && extent->spec_id) object[key + "_spec_id"] = *extent->spec_id;
}

std::string_view StageName(spv::ExecutionModel model) {
  switch (model) {
    case spv::ExecutionModelVertex: return "vertex";
    case spv::ExecutionModelTessellationControl: return "tessellation_control";
    case spv::ExecutionModelTessellationEvaluation: return "tessellation_evaluation";
    case spv::ExecutionModelGeometry: return "geometry";
    case spv::ExecutionModelFragment: return "fragment";
    case spv::ExecutionModelGLCompute: return "compute";
    case spv::ExecutionModelTaskNV:
    case spv::ExecutionModelTaskEXT: return "task";
    case spv::ExecutionModelMeshNV:
    case spv::ExecutionModelMeshEXT: return "mesh";
    case spv::ExecutionModelRayGenerationKHR: return "raygen";
    case spv::ExecutionModelIntersectionKHR: return "intersection";
    case spv::ExecutionModelAnyHitKHR: return "any_hit";
    case spv::ExecutionModelClosestHitKHR: return "closest_hit";
    case spv::ExecutionModelMissKHR: return "miss";
    case spv::ExecutionModelCallableKHR: return "callable";
    default: return grammar::EnumerantName(grammar::Kind::kExecutionModel, model);
  }
}

std::string_view KindName(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::kSampler: return "sampler";
    case DescriptorKind::kCombinedImageSampler: return "combined_image_sampler";
    case DescriptorKind::kSampledImage: return "sampled_image";
    case DescriptorKind::kStorageImage: return "storage_image";
    case DescriptorKind::kUniformTexelBuffer: return "uniform_texel_buffer";
    case DescriptorKind::kStorageTexelBuffer: return "storage_texel_buffer";
    case DescriptorKind::kUniformBuffer: return "uniform_buffer";
    case DescriptorKind::kStorageBuffer: return "storage_buffer";
    case DescriptorKind::kInputAttachment: return "input_attachment";
    case DescriptorKind::kAccelerationStructure: return "acceleration_structure";
    case DescriptorKind::kOther: break;
  }
  return "other";
}

std::string_view KindName(KernelArgument::Kind kind) {
  switch (kind) {
    case KernelArgument::Kind::kBuffer: return "buffer";
    case KernelArgument::Kind::kLocal: return "local";
    case KernelArgument::Kind::kPushConstant: return "push_constant";
    case KernelArgument::Kind::kValueInBuffer: return "value_in_buffer";
    case KernelArgument::Kind::kSampledImage: return "sampled_image";
    case KernelArgument::Kind::kStorageImage: return "storage_image";
    case KernelArgument::Kind::kSampler: return "sampler";
    case KernelArgument::Kind::kLiteralSampler: break;
  }
  return "literal_sampler";
}

std::string_view AccessName(Access access) {
  if (access.write) return access.read ? "read_write" : "write";
  return access.read ? "read" : "none";
}

Json Encode(const Type& type) {
  Json json = Json::object();
  SetIfKnown(json, "struct", type.structure);
  SetIfKnown(json, "scalar", type.scalar);
  if (type.lanes > 1) json["lanes"] = type.lanes;
  if (type.columns > 1) json["columns"] = type.columns;
  SetIfKnown(json, "matrix_stride", type.matrix_stride);
  if (type.matrix_stride) json["row_major"] = type.row_major;
  for (const Dimension& dimension : type.array) {
    Json& level = json["array"].emplace_back();
    SetExtent(level, "length", dimension.length);
    SetIfKnown(level, "stride", dimension.stride);
  }
  return json;
}

Json Encode(const Field& field) {
  Json json = Named(field.name);
  SetIfKnown(json, "offset", field.offset);
  SetIfKnown(json, "location", field.location);
  SetIfKnown(json, "component", field.component);
  SetIfKnown(json, "index", field.index);
  SetIfKnown(json, "built_in", field.built_in);
  json["type"] = Encode(field.type);
  return json;
}

Json Encode(const Descriptor& descriptor) {
  Json json = Named(descriptor.name);
  json["set"] = descriptor.set;
  json["binding"] = descriptor.binding;
  json["kind"] = KindName(descriptor.kind);
  SetExtent(json, "count", descriptor.count);
  json["access"] = AccessName(descriptor.access);
  SetIfKnown(json, "struct", descriptor.structure);
  SetIfKnown(json, "input_attachment_index", descriptor.input_attachment_index);
  if (descriptor.needs_whole_words) json["size_multiple"] = 4;
  if (descriptor.is_in_address_space) json["shares_4_gib"] = true;
  if (const std::optional<Image>& image = descriptor.image) {
    Json& type = json["image"];
    type["dim"] = image->dim;
    type["arrayed"] = image->arrayed;
    type["multisampled"] = image->multisampled;
    type["format"] = image->format;
    type["texel"] = image->texel;
  }
  return json;
}

Json Encode(const SpecConstant& constant) {
  Json json = Named(constant.name);
  json["id"] = constant.id;
  json["scalar"] = constant.scalar;
  json["size"] = constant.size;
  json["default_bits"] = constant.default_bits;
  return json;
}

Json Encode(const KernelArgument& argument) {
  using Kind = KernelArgument::Kind;
  Json json = Named(argument.name);
  if (argument.kind != Kind::kLiteralSampler && !argument.is_extern) json["ordinal"] = argument.ordinal;
  json["kind"] = KindName(argument.kind);
  if (argument.kind == Kind::kLocal) {
    json["spec_id"] = argument.spec_id;
  } else if (argument.kind != Kind::kPushConstant) {
    json["set"] = argument.set;
    json["binding"] = argument.binding;
  }
  if (argument.kind == Kind::kPushConstant || argument.kind == Kind::kValueInBuffer) {
    json["offset"] = argument.offset;
    json["size"] = argument.size;
  }
  if (argument.kind == Kind::kLiteralSampler) json["sampler_flags"] = argument.sampler_flags;
  if (argument.is_address) json["address"] = true;
  if (argument.is_normalized) json["normalized"] = true;
  if (argument.reads_floats) json["border"].push_back("float");
  if (argument.reads_integers) json["border"].push_back("int");
  return json;
}

template <typename T>
Json EncodeAll(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(Encode(item));
  return list;
}

Json EncodeGlobals(const GlobalsBuffer& globals) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const uint8_t byte : globals.data) hex.append({kDigits[byte / 16], kDigits[byte % 16]});
  Json json = {{"set", globals.set}, {"binding", globals.binding}, {"data", hex}};
  for (const GlobalsBuffer::Variable& variable : globals.variables) {
    Json& object = json["variables"].emplace_back(Named(variable.name));
    object["offset"] = variable.offset;
    object["size"] = variable.size;
  }
  return json;
}

Json EncodeEntry(const Entry& entry) {
  Json json;
  json["name"] = entry.name;
  json["stage"] = StageName(entry.model);
  if (entry.workgroup_size) {
    for (const Extent& axis : *entry.workgroup_size) {
      json["workgroup_size"].push_back(OrNull(axis.value));
      json["workgroup_size_spec_ids"].push_back(OrNull(axis.spec_id));
    }
  }
  json["descriptors"] = EncodeAll(entry.descriptors);
  if (const std::optional<PushConstants>& block = entry.push_constants) {
    Json& push = json["push_constants"] = Named(block->name);
    push["size"] = block->size;
    SetIfKnown(push, "struct", block->structure);
  }
  json["inputs"] = EncodeAll(entry.inputs);
  json["outputs"] = EncodeAll(entry.outputs);
  json["spec_constants"] = EncodeAll(entry.spec_constants);
  json["kernel_arguments"] = EncodeAll(entry.kernel_arguments);
  for (const auto& [ordinal, others] : entry.distinct_arguments)
    json["kernel_arguments"][ordinal]["must_not_overlap"] = others;
  if (entry.workgroup_size) json["workgroup_memory_bytes"] = entry.workgroup_bytes;
  if (entry.needs_full_subgroups) json["full_subgroups"] = true;
  if (entry.required_subgroup_size != 0) json["required_subgroup_size"] = entry.required_subgroup_size;
  json["features"] = entry.requirements.features;
  json["extensions"] = entry.requirements.extensions;
  json["properties"] = entry.requirements.properties;
  return json;
}

}  // namespace

std::string ToJson(const Interface& interface) {
  Json json;
  json["version"] = kVersion;
  json["target_env"] = "vulkan1." + std::to_string(interface.target.vulkan_minor);
  json["entry_points"] = Json::array();
  for (const Entry& entry : interface.entry_points) json["entry_points"].push_back(EncodeEntry(entry));
  if (!interface.globals.data.empty()) json["globals"] = EncodeGlobals(interface.globals);
  for (const auto& [usual, id] : interface.moved_spec_ids)
    json["moved_spec_ids"].push_back({{"from", usual}, {"to", id}});
  json["structs"] = Json::array();
  for (const Struct& each : interface.structs) {
    Json& object = json["structs"].emplace_back(Named(each.name));
    SetIfKnown(object, "size", each.size);
    object["members"] = EncodeAll(each.members);
  }
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace spvlegal::reflection
