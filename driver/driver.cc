#include "driver/driver.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <map>
#include <new>
#include <utility>

#include "core/binary/reader.h"
#include "core/binary/writer.h"
#include "core/pass/pass_manager.h"
#include "core/reflection/reflection.h"
#include "core/validate/validate.h"
#include "driver/blame/blame.h"
#include "driver/screen.h"
#include "driver/unused_code.h"
#include "passes/pipeline.h"
#include "passes/pointers/blocks/non_uniform.h"

namespace spvlegal {
namespace {

using Words = std::vector<uint32_t>;
using Clock = std::chrono::steady_clock;

bool Contains(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

class Driver {
 public:
  Driver(std::span<const InputBytes> inputs, const DriverOptions& options, Outcome& outcome)
      : inputs_(inputs), options_(options), pass_options_(options.pass), outcome_(outcome) {}

  void Run() {
    passes_ = SelectPasses();
    if (!Decode()) return;
    Words words;
    if (IsAlreadyLegal()) {
      words =
          pass_options_.optimize && IsReadAsItIs(modules_.front()) ? OptimizeLegalInput() : std::move(modules_.front());
      if (words.empty()) return;
    } else {
      words = Rewrite();
      if ((words.empty() || !CheckOutput(words)) && !RetryWithoutUnusedCode(words)) {
        const bool says_malformed = std::ranges::count(outcome_.diagnostics, Code::kMalformed, &Diagnostic::code) != 0;
        if (says_malformed &&
            (std::ranges::all_of(modules_, IsWellFormed) || (!words.empty() && IsWellFormed(words)))) {
          std::ranges::for_each(outcome_.diagnostics, RetractMalformed);
        }
        return;
      }
    }
    if (!options_.spirv_opt.empty()) RunSpirvOpt(words);
    if (options_.reflect) Reflect(words);
    outcome_.words = std::move(words);
  }

 private:
  void Reflect(const Words& words) {
    reflection::Interface interface = reflection::Reflect(words, pass_options_.target, notes_);
    interface.globals = std::move(globals_);
    interface.moved_spec_ids = std::move(moved_spec_ids_);
    outcome_.reflection = reflection::ToJson(interface);
  }

  bool Decode() {
    for (const InputBytes& input : inputs_) {
      auto decoded = DecodeInput(input);
      if (Words* words = std::get_if<Words>(&decoded)) {
        modules_.push_back(std::move(*words));
      } else {
        outcome_.diagnostics.push_back(std::get<Diagnostic>(std::move(decoded)));
      }
    }
    Target& target = pass_options_.target;
    const auto is_too_new = [&](const Words& words) { return words[1] > target.NewestSpirv(); };
    if (!options_.target_is_given && std::ranges::any_of(modules_, is_too_new)) target.vulkan_minor = 3;
    Lap("(decode)");
    return outcome_.diagnostics.empty();
  }

  bool IsAlreadyLegal() {
    const bool is_legal =
        modules_.size() == 1 &&
        ((options_.passes.empty() && options_.extensions.empty()) || HasOnlyGraphs(modules_.front())) &&
        !NeedsPasses(modules_.front(), pass_options_) && !HasHugeType(modules_.front()) &&
        IsValidModule(modules_.front(), environment()) && !LosesNonUniform(modules_.front());
    Lap("(is it legal?)");
    return is_legal;
  }

  // spirv-val does not check that the mark reaches the access.
  bool LosesNonUniform(const Words& words) const {
    if (!DeclaresNonUniform(words)) return false;
    Module module;
    ReadModule(words, module);
    PassContext context(module, pass_options_);
    return MendsNonUniform(context);
  }

  static bool IsWellFormed(const Words& words) {
    return !HasHugeType(words) && IsValidModule(words, {.scalar_block_layout = true, .is_universal = true});
  }

  // For a module that breaks no rule of SPIR-V itself, but one of Vulkan or of ours.
  static void RetractMalformed(Diagnostic& diagnostic) {
    constexpr std::string_view kWord = "malformed ";
    if (diagnostic.code != Code::kMalformed) return;
    diagnostic.code = Code::kUnsupported;
    if (diagnostic.message.starts_with(kWord)) diagnostic.message.replace(0, kWord.size(), "unsupported ");
  }

  Words OptimizeLegalInput() {
    passes_ = OptimizerForLegalInput();
    Words words = Rewrite();
    if (!words.empty()) CheckOutput(words);
    return words;
  }

  // If that fails too, the first faults stand, since they tell places in the input as it was given.
  bool RetryWithoutUnusedCode(Words& words) {
    if (modules_.size() != 1 || !options_.passes.empty()) return false;
    std::optional<Words> pruned = WithoutUnusedCode(modules_.front(), pass_options_.entry_points);
    if (!pruned) return false;
    const std::vector<Diagnostic> faults = std::exchange(outcome_.diagnostics, {});
    std::swap(modules_.front(), *pruned);
    notes_.clear();
    pass_options_.optimize = options_.pass.optimize;
    try {
      if (Words second = Rewrite(); !second.empty() && CheckOutput(second)) {
        words = std::move(second);
        return true;
      }
    } catch (const FatalError&) {
      outcome_.diagnostics.clear();
    }
    modules_.front() = std::move(*pruned);
    outcome_.diagnostics = faults;
    return false;
  }

  // Returns nothing after an error.
  Words Rewrite() {
    Module module;
    if (!Read(module)) return {};
    PassContext context(module, pass_options_);
    const auto after_pass = [&](const Pass& pass) {
      Lap(pass.name);
      PrintIfAsked(pass, module);
    };
    try {
      RunPasses(passes_, context, {.verify_each = options_.verify_each, .after_pass = after_pass});
    } catch (const FatalError& error) {
      // A pass that trips on what an earlier error left behind is no news.
      if (!context.failed() || error.code() != Code::kInternal) context.Error(error.code(), nullptr, error.what());
    }
    const bool failed = context.failed();
    outcome_.diagnostics = context.TakeDiagnostics();
    if (failed) return {};
    for (EntryPoint& entry : module.entry_points) {
      notes_.push_back({entry.name, entry.model, module.from_kernel, std::move(entry.kernel_arguments),
                        std::move(entry.size_rules), entry.required_subgroup_size});
    }
    globals_ = std::move(module.globals);
    moved_spec_ids_ = std::move(module.moved_spec_ids);
    Words words = WriteModule(module, pass_options_.strip_debug);
    Lap("(write)");
    return words;
  }

  bool Read(Module& module) {
    try {
      ReadLiveCode(modules_, pass_options_.entry_points, module);
    } catch (const InputError& error) {
      const SourceSpan input = {std::string(inputs_[error.input()].name)};
      outcome_.diagnostics.push_back({error.code(), error.what(), input});
      return false;
    }
    Lap("(read)");
    return true;
  }

  std::vector<Pass> SelectPasses() const {
    std::vector<Pass> pipeline = PipelineWith(options_.extensions);
    if (!options_.extensions.empty()) RequireRightOrder(pipeline, Coverage::kWhole);
    if (options_.passes.empty()) return pipeline;
    std::vector<Pass> passes;
    for (const std::string& name : options_.passes) {
      if (name == kAllPasses) {
        passes.insert(passes.end(), pipeline.begin(), pipeline.end());
      } else if (const auto pass = std::ranges::find(pipeline, name, &Pass::name); pass != pipeline.end()) {
        passes.push_back(*pass);
      }
    }
    RequireRightOrder(passes, Coverage::kPartial);
    return passes;
  }

  void PrintIfAsked(const Pass& pass, Module& module) {
    if (!Contains(options_.print_after, pass.name) && !Contains(options_.print_after, kAllPasses)) return;
    khronos::Disassembly listing;
    try {
      listing = khronos::Disassemble(WriteModule(module));
    } catch (const FatalError& error) {
      listing.error = error.what();
    }
    options_.trace("; After " + std::string(pass.name) + "\n" +
                   (listing.text.empty() ? "; The module cannot be printed: " + listing.error + "\n" : listing.text));
    lap_start_ = Clock::now();
  }

  bool CheckOutput(const Words& words) {
    const bool ran_all = options_.passes.empty() || Contains(options_.passes, kAllPasses);
    // The optimizer crashes on what is not valid, and reflection makes no sense of it.
    if (options_.spirv_opt.empty() && !(ran_all ? options_.validate : options_.reflect)) return true;
    if (HasHugeType(words)) {
      throw FatalError(Code::kLimit, "a type is past the limit of " + std::to_string(kUnfoldedParts) +
                                         " parts that can be validated");
    }
    const std::optional<std::string> complaint = ValidateModule(words, environment());
    Lap("(validate)");
    if (!complaint) return true;
    if (!ran_all) {
      throw FatalError(Code::kUsage, "the chosen passes leave nothing valid to optimize or reflect: " + *complaint);
    }
    // Keeping the IR through the validation would cost every run memory, so it is made again.
    Module module;
    ReadLiveCode(modules_, pass_options_.entry_points, module);
    pass_options_.optimize.reset();
    PassContext context(module, pass_options_);
    RunPasses(passes_, context);
    std::optional<InputFault> fault = BlameInput(modules_, pass_options_.entry_points, module, environment());
    if (!fault) throw FatalError(Code::kInternal, "the legalized module is not valid: " + *complaint);
    if (!fault->diagnostic.span) fault->diagnostic.span = SourceSpan{std::string(inputs_[fault->input].name)};
    outcome_.diagnostics.push_back(std::move(fault->diagnostic));
    return false;
  }

  void RunSpirvOpt(Words& words) {
    std::optional<std::string> complaint = khronos::Optimize(words, environment(), options_.spirv_opt);
    Lap("(spirv-opt)");
    if (!complaint && options_.validate) {
      complaint = ValidateModule(words, environment());
      Lap("(validate)");
    }
    if (complaint)
      throw FatalError(Code::kInternal, "SPIRV-Tools' optimizer failed; try without --spirv-opt: " + *complaint);
  }

  khronos::Environment environment() const {
    return {pass_options_.target.vulkan_minor, pass_options_.target.scalar_block_layout};
  }

  // Reports the time since the last lap.
  void Lap(std::string_view step) {
    if (!options_.time_passes) return;
    const std::chrono::duration<double, std::milli> elapsed = Clock::now() - lap_start_;
    std::array<char, 32> time{};
    std::snprintf(time.data(), time.size(), "%10.3f ms  ", elapsed.count());
    options_.trace(time.data() + std::string(step) + "\n");
    lap_start_ = Clock::now();
  }

  std::span<const InputBytes> inputs_;
  const DriverOptions& options_;
  PassOptions pass_options_;
  Outcome& outcome_;
  std::vector<Pass> passes_;
  std::vector<Words> modules_;
  std::vector<reflection::EntryNotes> notes_;
  GlobalsBuffer globals_;
  std::map<uint32_t, uint32_t> moved_spec_ids_;
  Clock::time_point lap_start_ = Clock::now();
};

Outcome RunOnce(std::span<const InputBytes> inputs, const DriverOptions& options) {
  Outcome outcome;
  try {
    Driver(inputs, options, outcome).Run();
  } catch (const FatalError& error) {
    outcome.diagnostics.push_back({error.code(), error.what()});
  } catch (const std::bad_alloc&) {
    outcome.diagnostics.push_back({Code::kLimit, "there is not enough memory"});
  } catch (const std::exception& error) {
    outcome.diagnostics.push_back({Code::kInternal, error.what()});
  }
  return outcome;
}

}  // namespace

Outcome RunDriver(std::span<const InputBytes> inputs, const DriverOptions& options) {
  Outcome outcome = RunOnce(inputs, options);
  if (!options.pass.optimize || std::ranges::count(outcome.diagnostics, Code::kInternal, &Diagnostic::code) == 0)
    return outcome;
  // The optimizer may have tripped on a fault of the input that only validation finds.
  DriverOptions plain = options;
  plain.pass.optimize.reset();
  plain.validate = true;
  Outcome other = RunOnce(inputs, plain);
  return other.words.empty() ? other : outcome;
}

}  // namespace spvlegal
