// Writes the model of flow_model.h as SPIR-V.
#include <algorithm>
#include <set>

#include "testing/generator/flow_model.h"

namespace spvlegal::test {
namespace {

using Exit = FlowNode::Exit;

constexpr char kHeader[] = R"(OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %subgroup_size %data %shared
OpExecutionMode %main LocalSize 32 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %subgroup_size BuiltIn SubgroupSize
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
)";

constexpr char kTypes[] = R"(%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%fn_void = OpTypeFunction %void
%fn = OpTypeFunction %u32 %u32
%wide_step = OpConstant %u64 0x100000001
)";

constexpr char kGlobals[] = R"(%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %words
%array = OpTypeArray %u32 %c32
%p_block = OpTypePointer StorageBuffer %block
%p_word = OpTypePointer StorageBuffer %u32
%p_array = OpTypePointer Workgroup %array
%p_shared = OpTypePointer Workgroup %u32
%p_input = OpTypePointer Input %u32
%data = OpVariable %p_block StorageBuffer
%shared = OpVariable %p_array Workgroup
%index = OpVariable %p_input Input
%subgroup_size = OpVariable %p_input Input
)";

class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}

  std::string Write(const std::vector<FlowFunction>& functions) {
    for (uint32_t i = 0; i < functions.size(); ++i) {
      if (i == 0 || code_.find(Cat("OpFunctionCall %u32 %f", i)) != std::string::npos) WriteFunction(functions[i], i);
    }
    WriteMain();
    std::string text = "OpCapability Shader\nOpCapability Int64\nOpCapability GroupNonUniformArithmetic\n";
    text += Cat(aborts_ ? "OpCapability Linkage\n" : "", kHeader);
    text += Cat(aborts_ ? "OpDecorate %abort LinkageAttributes \"__spvlegal_abort\" Import\n" : "", kTypes);
    for (const uint32_t value : constants_) text += Cat("%c", value, " = OpConstant %u32 ", value, "\n");
    return Cat(text, kGlobals, aborts_ ? "%abort = OpFunction %void None %fn_void\nOpFunctionEnd\n" : "", code_);
  }

 private:
  using Registers = std::array<std::string, kFlowRegisters>;
  // Its operands are filled in once all blocks are written.
  struct Phi {
    size_t position;
    uint32_t node;
    uint32_t index;
  };

  std::string Constant(size_t value) { return Cat("%c", *constants_.insert(static_cast<uint32_t>(value)).first); }
  std::string Name(const char* what, uint32_t node) const { return Cat("%", what, "_", function_, "_", node); }

  template <typename... Parts>
  void Line(const Parts&... parts) {
    ((code_ += Cat(parts, " ")), ...);
    code_.back() = '\n';
  }
  template <typename... Parts>
  std::string Value(const Parts&... parts) {
    std::string name = Cat("%t", ++count_);
    Line(name, "=", parts...);
    return name;
  }
  void AddTo(const std::string& pointer, const std::string& value) {
    Line("OpStore", pointer, Value("OpIAdd %u32", Value("OpLoad %u32", pointer), value));
  }

  void WriteMain() {
    Line("%main = OpFunction %void None %fn_void\n%start = OpLabel");
    const std::string base = Value("OpIMul %u32", Value("OpLoad %u32 %index"), Constant(kFlowSlots));
    const std::string input = Value("OpLoad %u32", Value("OpAccessChain %p_word %data %c0", base));
    const std::string result = Value("OpFunctionCall %u32 %f0", input);
    AddTo(Value("OpAccessChain %p_word %data %c0", Value("OpIAdd %u32", base, Constant(kFlowSlots - 1))), result);
    Line("OpReturn\nOpFunctionEnd");
  }

  void WriteFunction(const FlowFunction& function, uint32_t number) {
    function_ = number;
    sources_.assign(function.graph.size(), {});
    for (uint32_t node = 0; node < function.graph.size(); ++node) {
      for (const uint32_t target : function.graph[node].targets) sources_[target].insert(node);
    }
    Line(Cat("%f", number), "= OpFunction %u32 None %fn");
    Line(Name("argument", 0), "= OpFunctionParameter %u32");
    // Breadth first puts dominators first. Unreachable blocks come last.
    std::vector<uint32_t> order = {0};
    const auto add = [&](uint32_t node) {
      if (std::ranges::count(order, node) == 0) order.push_back(node);
    };
    for (size_t done = 0; done < order.size();) std::ranges::for_each(function.graph[order[done++]].targets, add);
    for (uint32_t node = 0; node < function.graph.size(); ++node) add(node);
    registers_.assign(function.graph.size(), {});
    values_.assign(function.graph.size(), {});
    phis_.clear();
    for (const uint32_t node : order) WriteBlock(function, node);
    // Last first, so that the other positions hold.
    for (size_t i = phis_.size(); i-- > 0;) {
      for (const uint32_t source : sources_[phis_[i].node]) {
        code_.insert(phis_[i].position, Cat(" ", registers_[source][phis_[i].index], " ", Name("block", source)));
      }
    }
    Line("OpFunctionEnd");
  }

  Registers ReadRegisters(uint32_t node, const FlowCode& code) {
    const std::set<uint32_t>& sources = sources_[node];
    if (sources.empty()) return {Name("argument", 0), Constant(1), Constant(2), Constant(0)};
    if (sources.size() == 1 && code.is_reachable && random_.Percent(85)) return registers_[*sources.begin()];
    Registers registers;
    for (uint32_t i = 0; i < (code.is_bare ? 1 : kFlowRegisters); ++i) {
      registers[i] = Value("OpPhi %u32");
      phis_.push_back({code_.size() - 1, node, i});
    }
    return registers;
  }

  void WriteBlock(const FlowFunction& function, uint32_t node) {
    const FlowCode& code = function.code[node];
    Line(Name("block", node), "= OpLabel");
    Registers registers = ReadRegisters(node, code);
    if (code.is_bare) return Line("OpReturnValue", registers[0]);
    if (node == 0) Line(Name("base", 0), "= OpIMul %u32", Value("OpLoad %u32 %index"), Constant(kFlowSlots));
    const std::string slot = Value("OpIAdd %u32", Name("base", 0), Constant(code.slot));
    Line(Name("slot", node), "= OpAccessChain %p_word %data %c0", slot);

    std::string value = Value("OpBitwiseXor %u32", registers[code.changed], registers[code.read]);
    value = Value("OpIMul %u32", value, Constant(code.factor));
    if (code.dominator != kNone) value = Value("OpIAdd %u32", value, values_[code.dominator]);
    if (code.callee != kNone) value = Value("OpFunctionCall %u32", Cat("%f", code.callee), value);
    if (function.graph[node].is_meeting) value = WriteMeeting(value, function.graph[node].exchanges);
    values_[node] = registers[code.changed] = value;
    if (code.swaps) std::swap(registers[0], registers[1]);
    if (code.slot_owner != kNone) AddTo(Name("slot", code.slot_owner), value);
    WriteExit(function.graph[node], code, value, registers);
    registers_[node] = registers;
  }

  std::string WriteMeeting(const std::string& value, bool exchanges) {
    const std::string barrier = Cat("OpControlBarrier ", Constant(2), " ", Constant(2), " ", Constant(0x108));
    if (!exchanges) {
      Line(barrier);
      return value;
    }
    const std::string present = Value("OpGroupNonUniformIAdd %u32", Constant(3), "Reduce", Constant(1));
    const std::string are_all_here = Value("OpUDiv %u32", present, Value("OpLoad %u32 %subgroup_size"));
    const std::string index = Value("OpLoad %u32 %index");
    Line("OpStore", Value("OpAccessChain %p_shared %shared", index), value);
    Line(barrier);
    const std::string next = Value("OpUMod %u32", Value("OpIAdd %u32", index, Constant(1)), Constant(kFlowInvocations));
    const std::string received = Value("OpLoad %u32", Value("OpAccessChain %p_shared %shared", next));
    Line(barrier);
    return Value("OpIAdd %u32", value, Value("OpIAdd %u32", received, are_all_here));
  }

  void WriteExit(const FlowNode& node, const FlowCode& code, const std::string& value, Registers& registers) {
    if (node.exit == Exit::kReturn) {
      return Line("OpReturnValue",
                  Value("OpIAdd %u32", Value("OpIAdd %u32", registers[0], registers[1]), registers[2]));
    }
    if (node.exit == Exit::kAbort) {
      aborts_ = true;
      Value("OpFunctionCall %void %abort");
      return Line(random_.Percent(50) ? "OpUnreachable" : "OpReturnValue %c0");
    }
    const std::string branch = PrepareBranch(node, code, value, registers);
    if (node.merge != kNone && node.continue_target != kNone) {
      Line("OpLoopMerge", Name("block", node.merge), Name("block", node.continue_target), "None");
    } else if (node.merge != kNone) {
      Line("OpSelectionMerge", Name("block", node.merge), "None");
    }
    Line(branch);
  }

  std::string PrepareBranch(const FlowNode& node, const FlowCode& code, const std::string& value,
                            Registers& registers) {
    const auto target = [&](size_t i) { return " " + Name("block", node.targets[i]); };
    if (node.exit == Exit::kBranch) return "OpBranch" + target(0);
    if (node.exit == Exit::kRounds) {
      registers.back() = Value("OpIAdd %u32", registers.back(), Constant(1));
      const std::string parity = Value("OpBitwiseAnd %u32", registers.back(), Constant(1));
      return Cat("OpBranchConditional ", Value("OpIEqual %bool", parity, Constant(1)), target(0), target(1));
    }
    const std::string top = Value("OpShiftRightLogical %u32", value, Constant(24));
    if (node.exit == Exit::kConditional) {
      return Cat("OpBranchConditional ", Value("OpULessThan %bool", top, Constant(code.threshold)), target(0),
                 target(1));
    }
    std::string selector = Value("OpUMod %u32", top, Constant(node.targets.size()));
    if (code.is_wide) selector = Value("OpIMul %u64", Value("OpUConvert %u64", selector), "%wide_step");
    std::string text = Cat("OpSwitch ", selector, target(0));
    for (uint64_t i = 1; i < node.targets.size(); ++i) text += Cat(" ", code.is_wide ? i * 0x100000001 : i, target(i));
    return text;
  }

  Random& random_;
  std::string code_;
  std::set<uint32_t> constants_ = {0, kFlowInvocations};
  uint32_t count_ = 0;
  bool aborts_ = false;
  uint32_t function_ = 0;
  std::vector<std::set<uint32_t>> sources_;
  std::vector<Registers> registers_;  // At the end of each block.
  std::vector<std::string> values_;
  std::vector<Phi> phis_;
};

}  // namespace

std::string WriteFlowAssembly(const std::vector<FlowFunction>& functions, Random& random) {
  return Writer(random).Write(functions);
}

}  // namespace spvlegal::test
