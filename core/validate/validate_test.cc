// spirv-val on the whole module is the reference for every verdict.
#include "core/validate/validate.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "core/khronos/khronos.h"
#include "testing/assembly.h"

namespace spvlegal::test {
namespace {

using Words = std::vector<uint32_t>;

bool IsValidInParts(const Words& words) { return IsValidModule(words, {}, /*max_uncut_blocks=*/0); }
bool IsCut(const Words& words) { return CutLargeFunctions(words, 0).whole_functions == 0; }

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string WithMaximalReconvergence(const std::string& text) {
  return Replaced(Replaced(text, "OpExecutionMode ", "OpExecutionMode %main MaximallyReconvergesKHR\nOpExecutionMode "),
                  "OpCapability Shader", "OpCapability Shader\nOpExtension \"SPV_KHR_maximal_reconvergence\"");
}

constexpr std::string_view kLoop = R"(OpBranch %before
%before = OpLabel
OpBranch %head
%head = OpLabel
%i = OpPhi %u32 %u32_0 %before %next %latch
OpLoopMerge %done %latch None
OpBranchConditional %true %body %done
%body = OpLabel
OpSelectionMerge %join None
OpSwitch %i %join 1 %one 2 %two
%one = OpLabel
%a = OpIAdd %u32 %i %u32_1
OpBranch %two
%two = OpLabel
%b = OpIMul %u32 %i %u32_2
OpBranchConditional %true %done %join
%join = OpLabel
%c = OpPhi %u32 %i %body %b %two
OpBranch %latch
%latch = OpLabel
%next = OpIAdd %u32 %c %u32_1
OpBranch %head
%done = OpLabel
)";

TEST(ValidateInParts, RejectsEachKindOfFault) {
  const std::string valid = Shader(kLoop, R"(%helper = OpFunction %void None %fn_void
%helper_start = OpLabel
%foreign = OpIAdd %u32 %u32_1 %u32_1
OpReturn
OpFunctionEnd
)");
  ASSERT_TRUE(IsCut(Assembled(valid)));
  ASSERT_TRUE(IsValidInParts(Assembled(valid)));
  const std::vector<std::pair<std::string_view, std::string_view>> faults = {
      // Ours to find.
      {"%b = OpIMul %u32 %i", "%b = OpIMul %u32 %a"},
      {"%b = OpIMul %u32 %i", "%b = OpIMul %u32 %foreign"},
      {"%i %body %b %two", "%b %body %b %two"},
      {"OpSelectionMerge %join None\n", ""},
      {"OpLoopMerge %done %latch None", "OpSelectionMerge %done None"},
      {"OpLoopMerge %done %latch", "OpLoopMerge %latch %done"},
      {"OpLoopMerge %done %latch", "OpLoopMerge %done %head"},
      {"1 %one 2 %two", "2 %two 1 %one"},
      {"%u32_1\nOpBranch %two", "%u32_1\nOpBranch %body"},
      {"OpBranch %before\n%before = OpLabel\nOpBranch %head",
       "OpBranch %late\n%before = OpLabel\nOpBranch %head\n%late = OpLabel\nOpBranch %before"},
      // spirv-val's to find, in the function that is cut.
      {"%a = OpIAdd %u32", "%a = OpIAdd %f32"},
      {"%i %body %b %two", "%f32_1 %body %b %two"},
      {"%i %body %b %two", "%i %body"},
      {"%i %body %b %two", "%i %body %i %one"},
      {"OpBranchConditional %true %done %join", "OpBranchConditional %i %done %join"},
      {"OpSwitch %i %join 1 %one 2 %two", "OpSwitch %true %one"},
      {"%latch None", "%latch Unroll|DontUnroll"},
      {"%u32_1\nOpBranch %two", "%u32_1\nOpKill"},
      {"%u32_1\nOpBranch %two", "%u32_1\nOpReturnValue %a"},
      {"%a = OpIAdd %u32 %i %u32_1", "%a = OpVariable %p_u32 Function"},
      {"%a = OpIAdd %u32 %i", "%a = OpIAdd %u32 %nowhere"},
  };
  for (const auto& [from, to] : faults) {
    const Words words = khronos::Assemble(Replaced(valid, from, to)).words;
    ASSERT_FALSE(words.empty()) << to;
    EXPECT_FALSE(khronos::IsValid(words, {})) << to;
    EXPECT_FALSE(IsValidInParts(words)) << to;
  }
}

TEST(ValidateInParts, AgreesWhenAnyWordChanges) {
  const Words valid = Assembled(Shader(kLoop));
  for (size_t at = 3; at < valid.size(); ++at) {
    for (const uint32_t value : {0U, valid[at] - 1, valid[at] + 1, valid[at] + 2, valid[3], valid[3] + 3}) {
      Words words = valid;
      words[at] = value;
      EXPECT_EQ(IsValidInParts(words), khronos::IsValid(words, {})) << "word " << at << " is " << value;
    }
  }
}

TEST(ValidateInParts, DefinesNoIdThatTheModuleLacks) {
  Words words = Assembled(Shader(kLoop, "", "OpName %1000 \"nothing\""));
  for (uint32_t bound = 990; bound <= 1001; ++bound) {
    words[3] = bound;
    EXPECT_FALSE(IsValidInParts(words)) << bound;
  }
}

TEST(ValidateInParts, TakesTheLargestIdBound) {
  Words words = Assembled(Shader(kLoop));
  words[3] = 0x3FFFFF;
  EXPECT_TRUE(IsCut(words) && IsValidInParts(words));
  ++words[3];
  EXPECT_FALSE(IsValidInParts(words));
}

Words Nest(int depth) {
  std::string opening;
  std::string closing;
  for (int i = 0; i < depth; ++i) {
    const std::string n = std::to_string(i);
    const std::string outer = std::to_string(depth - 1 - i);
    opening +=
        "OpSelectionMerge %m" + n + " None\nOpBranchConditional %true %t" + n + " %m" + n + "\n%t" + n + " = OpLabel\n";
    closing += "OpBranch %m" + outer + "\n%m" + outer + " = OpLabel\n";
  }
  return Assembled(Shader(opening + closing));
}

TEST(ValidateInParts, KeepsTheLimitOnNesting) {
  const Words deepest = Nest(1023);
  EXPECT_TRUE(IsCut(deepest) && IsValidModule(deepest, {}));
  EXPECT_NE(ValidateModule(Nest(1024), {}).value_or("").find("nesting depth"), std::string::npos);
}

// A structured function, which a few random edits then may or may not break.
class RandomFunction {
 public:
  explicit RandomFunction(uint32_t seed) : engine_(seed) {
    const uint32_t entry = NewBlock();
    Fill(entry, kNone, {}, seed % 4 == 0 ? 3 : 2);
    for (uint32_t edits = seed % 3; edits > 0; --edits) Edit();
  }

  std::string Code() const {
    std::string code = "OpBranch %b0\n";
    const auto label = [](uint32_t block) { return " %b" + std::to_string(block); };
    for (const uint32_t number : order_) {
      const Block& block = blocks_[number];
      const std::string used = block.uses == kNone ? "%u32_1" : "%v" + std::to_string(block.uses);
      code += label(number) + " = OpLabel\n%v" + std::to_string(number) + " = OpNot %u32 " + used + "\n";
      if (block.merge != kNone) {
        code += block.next == kNone ? "OpSelectionMerge" + label(block.merge)
                                    : "OpLoopMerge" + label(block.merge) + label(block.next);
        code += " None\n";
      }
      const size_t count = block.targets.size();
      code += count == 0   ? "OpReturn"
              : count == 1 ? "OpBranch"
              : count == 2 ? "OpBranchConditional %true"
                           : "OpSwitch %u32_1";
      for (size_t i = 0; i < count; ++i)
        code += (count > 2 && i > 0 ? " " + std::to_string(i) : "") + label(block.targets[i]);
      code += "\n";
    }
    return code + "%dead = OpLabel\n";
  }

 private:
  static constexpr uint32_t kNone = ~0U;

  struct Block {
    std::vector<uint32_t> targets;  // More than two make a switch.
    uint32_t merge = kNone;
    uint32_t next = kNone;  // The continue target.
    uint32_t uses = kNone;
  };

  uint32_t Below(size_t bound) { return static_cast<uint32_t>(engine_() % bound); }
  uint32_t NewBlock() {
    blocks_.emplace_back();
    return static_cast<uint32_t>(blocks_.size() - 1);
  }

  // Makes code from `block` on that goes to `end`, or to one of `exits`.
  void Fill(uint32_t block, uint32_t end, std::vector<uint32_t> exits, int depth) {
    order_.push_back(block);
    if (depth == 0 || Below(depth + 2) == 0) {
      if (end != kNone && Below(12) != 0) blocks_[block].targets.push_back(end);
      if (exits.empty() || Below(3) != 0) return;
      if (Below(2) == 0) blocks_[block].targets.clear();
      return blocks_[block].targets.push_back(exits[Below(exits.size())]);
    }
    const uint32_t merge = NewBlock();
    const uint32_t first = NewBlock();
    const uint32_t second = NewBlock();
    switch (Below(7)) {
      case 0:
      case 1:
        blocks_[block] = {{first, second}, merge};
        Fill(first, Below(6) == 0 ? second : merge, exits, depth - 1);
        Fill(second, merge, exits, depth - 1);
        break;
      case 2:
      case 3: {
        const uint32_t third = NewBlock();
        blocks_[block] = {{third, first, second}, merge};
        if (Below(3) == 0) blocks_[block].targets.insert(blocks_[block].targets.begin() + 1 + Below(3), third);
        std::vector<uint32_t> inner = {merge};
        if (exits.size() > 1) inner.insert(inner.end(), exits.end() - 2, exits.end());
        Fill(first, Below(2) == 0 ? merge : (Below(2) == 0 ? second : third), inner, depth - 1);
        Fill(third, Below(3) == 0 ? second : merge, inner, depth - 1);
        Fill(second, merge, inner, depth - 1);
        break;
      }
      case 4: blocks_[block] = {{block, merge}, merge, block}; break;
      default: {
        const uint32_t latch = NewBlock();
        blocks_[block] = {{first}, merge, second};
        if (Below(2) == 0) blocks_[block].targets.push_back(merge);
        Fill(first, second, {merge, second}, depth - 1);
        Fill(second, latch, {}, Below(2) == 0 ? 0 : depth - 1);
        order_.push_back(latch);
        blocks_[latch].targets = Below(2) == 0 ? std::vector{block} : std::vector{block, merge};
      }
    }
    Fill(merge, end, std::move(exits), depth - 1);
    if (Below(2) == 0) blocks_[merge].uses = block;
  }

  void Edit() {
    const uint32_t position = Below(order_.size());
    // Near misses are the hard cases.
    const auto other = [&] {
      return order_[(Below(2) == 0 ? position + Below(5) : Below(order_.size())) % order_.size()];
    };
    Block& block = blocks_[order_[position]];
    switch (Below(10)) {
      case 0: block.merge = Below(2) == 0 ? kNone : other(); break;
      case 1: block.next = block.next != kNone && Below(2) == 0 ? kNone : other(); break;
      case 2: block.uses = other(); break;
      case 3: std::swap(order_[position], order_[Below(order_.size())]); break;
      case 4:
      case 5: block.targets.insert(block.targets.begin() + Below(block.targets.size() + 1), other()); break;
      case 6:
        if (!block.targets.empty()) block.targets.pop_back();
        break;
      default:
        if (!block.targets.empty()) block.targets[Below(block.targets.size())] = other();
    }
  }

  std::mt19937 engine_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> order_;
};

TEST(ValidateInParts, AgreesOnRandomFunctions) {
  const char* asked = std::getenv("SPVLEGAL_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  const auto seeds = static_cast<uint32_t>(asked ? std::stoul(asked) : 2000);
  uint32_t valid = 0;
  uint32_t cut = 0;
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    const std::string plain = Shader(RandomFunction(seed).Code());
    const std::string text = seed % 5 == 0 ? WithMaximalReconvergence(plain) : plain;
    const Words words = Assembled(text);
    const bool is_valid = khronos::IsValid(words, {});
    ASSERT_EQ(IsValidInParts(words), is_valid) << "seed " << seed << "\n" << text;
    valid += is_valid ? 1 : 0;
    cut += is_valid && IsCut(words) ? 1 : 0;
  }
  std::cout << valid << " of " << seeds << " are valid, and " << cut << " of those are cut\n";
  EXPECT_GT(valid, seeds / 4);
  EXPECT_LT(valid, seeds * 3 / 4);
  EXPECT_GT(cut, valid * 9 / 10);
}

TEST(ValidateInParts, SeesMissingMergesWithoutSpirvVal) {
  for (const std::string_view merge : {"OpSelectionMerge %join None\n", "OpLoopMerge %done %latch None\n"}) {
    EXPECT_TRUE(CutLargeFunctions(Assembled(Replaced(Shader(kLoop), merge, "")), 0).lacks_merges) << merge;
  }
}

}  // namespace
}  // namespace spvlegal::test
