#include <algorithm>
#include <array>

#include "core/khronos/handles.h"
#include "core/khronos/khronos.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal::khronos {
namespace {

spv_target_env TargetEnv(const Environment& environment) {
  constexpr std::array kEnvs = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3,
                                SPV_ENV_VULKAN_1_4};
  return environment.is_universal ? SPV_ENV_UNIVERSAL_1_6 : kEnvs.at(environment.vulkan_minor);
}

Owned<spv_validator_options_t> ValidatorOptions(const Environment& environment) {
  Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), environment.scalar_block_layout);
  if (environment.allows_any_id_bound) {
    spvValidatorOptionsSetUniversalLimit(options.get(), spv_validator_limit_max_id_bound, UINT32_MAX);
  }
  return options;
}

struct Verdict {
  spv_result_t result;
  Owned<spv_diagnostic_t> diagnostic;
};

// Naming every id is a large part of the validator's time, and only a complaint needs it.
Verdict RunValidator(std::span<const uint32_t> words, const Environment& environment, bool with_names) {
  const auto options = ValidatorOptions(environment);
  spvValidatorOptionsSetFriendlyNames(options.get(), with_names);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      spvValidateWithOptions(MakeContext(TargetEnv(environment)).get(), options.get(), &binary, &diagnostic);
  return {result, Own(diagnostic)};
}

// The optimizer's message callback takes no argument of ours.
std::string& OptimizerComplaint() {
  thread_local std::string complaint;
  return complaint;
}

void RecordComplaint(spv_message_level_t level, const char* /*source*/, const spv_position_t* /*position*/,
                     const char* message) {
  if (level <= SPV_MSG_ERROR) OptimizerComplaint() = message;
}

// Null if it does not know a flag.
Owned<spv_optimizer_t> MakeOptimizer(const Environment& environment, std::span<const std::string> flags) {
  Owned<spv_optimizer_t> optimizer(spvOptimizerCreate(TargetEnv(environment)), spvOptimizerDestroy);
  OptimizerComplaint() = "the optimizer gave no reason";
  spvOptimizerSetMessageConsumer(optimizer.get(), RecordComplaint);
  std::vector<const char*> texts(flags.size());
  std::ranges::transform(flags, texts.begin(), &std::string::c_str);
  if (!spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(optimizer.get(), texts.data(), texts.size()))
    optimizer.reset();
  return optimizer;
}

// The optimizer turns instructions into others and leaves these promises on them, where they are invalid or untrue.
std::vector<uint32_t> WithoutNoWrap(std::span<const uint32_t> words) {
  constexpr size_t kHeaderWords = 5;
  std::vector<uint32_t> kept;
  kept.reserve(words.size());
  for (size_t at = 0; at < words.size();) {
    const size_t stated = at == 0 ? kHeaderWords : words[at] >> spv::WordCountShift;
    const std::span<const uint32_t> inst = words.subspan(at, std::clamp<size_t>(stated, 1, words.size() - at));
    const bool is_promise = inst.size() == 3 && (inst[0] & spv::OpCodeMask) == spv::OpDecorate &&
                            (inst[2] == spv::DecorationNoSignedWrap || inst[2] == spv::DecorationNoUnsignedWrap);
    if (!is_promise) kept.insert(kept.end(), inst.begin(), inst.end());
    at += inst.size();
  }
  return kept;
}

}  // namespace

bool IsValid(std::span<const uint32_t> words, const Environment& environment) {
  return RunValidator(words, environment, /*with_names=*/false).result == SPV_SUCCESS;
}

std::optional<std::string> Validate(std::span<const uint32_t> words, const Environment& environment) {
  if (IsValid(words, environment)) return std::nullopt;
  return MessageOf(RunValidator(words, environment, /*with_names=*/true).diagnostic);
}

Complaint Examine(std::span<const uint32_t> words, const Environment& environment) {
  const auto [result, diagnostic] = RunValidator(words, environment, /*with_names=*/false);
  if (result == SPV_SUCCESS) return {};
  std::string message = MessageOf(diagnostic);
  // The last line quotes the instruction, with ids that the user never sees.
  message.resize(std::min(message.size(), message.rfind("\n  ")));
  std::ranges::replace(message, '\n', ' ');
  message.erase(message.find_last_not_of(' ') + 1);
  return {message, diagnostic ? diagnostic->position.index : 0,
          result != SPV_ERROR_INVALID_ID && result != SPV_ERROR_INVALID_DATA};
}

std::optional<std::string> CheckOptimizerFlags(std::span<const std::string> flags) {
  return MakeOptimizer({}, flags) ? std::nullopt : std::optional(OptimizerComplaint());
}

std::optional<std::string> Optimize(std::vector<uint32_t>& words, const Environment& environment,
                                    std::span<const std::string> flags) {
  const Owned<spv_optimizer_t> optimizer = MakeOptimizer(environment, flags);
  if (!optimizer) return OptimizerComplaint();

  const Owned<spv_optimizer_options_t> options(spvOptimizerOptionsCreate(), spvOptimizerOptionsDestroy);
  spvOptimizerOptionsSetRunValidator(options.get(), false);
  spvOptimizerOptionsSetValidatorOptions(options.get(), ValidatorOptions(environment).get());
  spvOptimizerOptionsSetPreserveBindings(options.get(), true);
  spvOptimizerOptionsSetPreserveSpecConstants(options.get(), true);

  const std::vector<uint32_t> input = WithoutNoWrap(words);
  spv_binary binary = nullptr;
  const spv_result_t result = spvOptimizerRun(optimizer.get(), input.data(), input.size(), &binary, options.get());
  const auto optimized = Own(binary);
  if (result != SPV_SUCCESS) return OptimizerComplaint();
  words.assign(optimized->code, optimized->code + optimized->wordCount);
  return std::nullopt;
}

}  // namespace spvlegal::khronos
