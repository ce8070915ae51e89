#include "core/validate/validate.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "core/binary/word_stream.h"
#include "core/diagnostics/diagnostic.h"
#include "core/limits.h"
#include "core/validate/flow_rules.h"
#include "core/validate/outline.h"

namespace spvlegal {
namespace {

constexpr size_t kBoundWord = 3;

struct Survey {
  std::vector<Edge> large_functions;  // From the end of the one before to their own.
  bool is_shader = false;
};

Survey SurveyModule(const WordStream& stream, uint32_t max_uncut_blocks) {
  Survey survey;
  uint32_t start = kHeaderWords;
  uint32_t blocks = 0;
  for (uint32_t offset = start; offset < stream.size();) {
    const RawInst inst = stream.At(offset);
    offset = inst.end;
    survey.is_shader |= inst.op == spv::OpCapability && inst[0] == spv::CapabilityShader;
    if (inst.op == spv::OpLabel) ++blocks;
    if (inst.op != spv::OpFunctionEnd) continue;
    if (std::exchange(blocks, 0) > max_uncut_blocks) survey.large_functions.emplace_back(start, offset);
    start = offset;
  }
  return survey;
}

// Each cut costs spirv-val time too, so short runs of plain forward branches are left as they are.
std::vector<bool> ChooseCuts(const Outline& outline) {
  constexpr uint32_t kMaxRun = 4;
  std::vector<bool> is_cut(outline.blocks.size());
  std::vector<uint32_t> runs(outline.blocks.size());
  for (uint32_t number = 0; number < outline.blocks.size(); ++number) {
    const Outline::Block& block = outline.blocks[number];
    if (outline.branches[number].empty()) continue;
    const uint32_t target = outline.branches[number].front();
    is_cut[number] = number == 0 || block.exit != spv::OpBranch || block.merge != kNoNode || target <= number ||
                     runs[number] == kMaxRun;
    if (!is_cut[number]) runs[target] = std::max(runs[target], runs[number] + 1);
  }
  return is_cut;
}

class Cutter {
 public:
  Cutter(std::span<const uint32_t> words, const WordStream& stream, const OutlineReader& reader, uint32_t free_id)
      : words_(words), stream_(stream), reader_(reader), free_id_(free_id) {}

  // A block that is cut ends before its merge instruction and its branch, which go to a new block that nothing leads
  // to.
  void Cut(const Outline& outline) {
    const std::vector<bool> is_cut = ChooseCuts(outline);
    const uint32_t first_tail = std::exchange(free_id_, free_id_ + outline.branches.size());
    for (uint32_t number = 0; number < outline.blocks.size(); ++number) {
      const Outline::Block& block = outline.blocks[number];
      CopyUpTo(block.start);
      while (copied_ < block.tail) {
        const RawInst inst = stream_.At(copied_);
        CopyUpTo(inst.end);
        if (inst.op != spv::OpPhi) continue;
        const std::span<uint32_t> operands = std::span(out_).last(inst.operands.size());
        for (size_t i = 1; i < operands.size(); i += 2) {
          const uint32_t source = reader_.BlockOf(operands[i]);
          if (is_cut[source]) operands[i] = first_tail + source;
        }
      }
      if (!is_cut[number]) continue;
      // Under maximal reconvergence, a loop header may have several predecessors only because it is one.
      if (block.continue_target != kNoNode) {
        const uint32_t merge = free_id_++;
        Emit(spv::OpLoopMerge, {merge, stream_.At(block.start).result, spv::LoopControlMaskNone});
        Emit(spv::OpBranch, {merge});
        Emit(spv::OpLabel, {merge});
      }
      Emit(spv::OpUnreachable, {});
      Emit(spv::OpLabel, {first_tail + number});
    }
  }

  std::vector<uint32_t> Finish() {
    if (out_.empty()) return {};
    CopyUpTo(stream_.size());
    out_[kBoundWord] = free_id_;
    return std::move(out_);
  }

 private:
  void CopyUpTo(uint32_t end) {
    const std::span<const uint32_t> rest = words_.subspan(copied_, end - copied_);
    out_.insert(out_.end(), rest.begin(), rest.end());
    copied_ = end;
  }

  void Emit(spv::Op op, std::initializer_list<uint32_t> operands) {
    out_.push_back((static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift) | op);
    out_.insert(out_.end(), operands);
  }

  std::span<const uint32_t> words_;
  const WordStream& stream_;
  const OutlineReader& reader_;
  uint32_t free_id_;
  uint32_t copied_ = 0;
  std::vector<uint32_t> out_;
};

CutModule CutStream(std::span<const uint32_t> words, const WordStream& stream, uint32_t max_uncut_blocks) {
  const Survey survey = SurveyModule(stream, max_uncut_blocks);
  CutModule result = {.whole_functions = static_cast<uint32_t>(survey.large_functions.size())};
  if (survey.large_functions.empty()) return result;
  OutlineReader reader(stream);
  // A new label must not define an id that the module uses without defining it.
  const std::optional<uint32_t> largest_id = reader.LargestId();
  if (!largest_id || *largest_id > limits::kIdBound) return result;
  Cutter cutter(words, stream, reader, std::max(*largest_id + 1, words[kBoundWord]));
  for (const auto& [start, end] : survey.large_functions) {
    const std::optional<Outline> outline = reader.Read(start, end);
    if (outline && ObeysFlowRules(*outline)) {
      cutter.Cut(*outline);
      --result.whole_functions;
    } else if (outline && survey.is_shader) {
      result.lacks_merges |= LacksMerges(*outline);
    }
  }
  result.words = cutter.Finish();
  return result;
}

}  // namespace

CutModule CutLargeFunctions(std::span<const uint32_t> words, uint32_t max_uncut_blocks) {
  try {
    return CutStream(words, WordStream(words), max_uncut_blocks);
  } catch (const FatalError&) {
    return {};  // What we cannot decode is for spirv-val to judge.
  }
}

bool IsValidModule(std::span<const uint32_t> words, const khronos::Environment& environment,
                   uint32_t max_uncut_blocks) {
  const CutModule cut = CutLargeFunctions(words, max_uncut_blocks);
  if (cut.lacks_merges) return false;
  if (cut.words.empty()) return khronos::IsValid(words, environment);
  khronos::Environment wider = environment;
  wider.allows_any_id_bound = true;  // WordStream has checked the module's own.
  return khronos::IsValid(cut.words, wider);
}

std::optional<std::string> ValidateModule(std::span<const uint32_t> words, const khronos::Environment& environment) {
  if (IsValidModule(words, environment)) return std::nullopt;
  return khronos::Validate(words, environment);
}

}  // namespace spvlegal
