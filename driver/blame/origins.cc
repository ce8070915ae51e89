#include "driver/blame/origins.h"

#include <algorithm>
#include <optional>

#include "core/binary/reader.h"
#include "core/ir/image_types.h"
#include "core/ir/query.h"

namespace spvlegal::blame {

std::vector<const Inst*> AllNodes(const Module& module) {
  std::vector<const Inst*> nodes(module.variables.begin(), module.variables.end());
  nodes.insert(nodes.end(), module.functions.begin(), module.functions.end());
  for (const Function* function : module.functions) {
    nodes.insert(nodes.end(), function->parameters().begin(), function->parameters().end());
    for (const Block* block : function->blocks()) {
      nodes.push_back(block);
      for (const Inst* inst : block->insts()) nodes.push_back(inst);
    }
  }
  nodes.insert(nodes.end(), module.pinned.begin(), module.pinned.end());
  nodes.insert(nodes.end(), module.interned().begin(), module.interned().end());
  return nodes;
}

Origins::Origins(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted)
    : by_input_(ReadLiveCodeWithIds(inputs, wanted, module_)), nodes_(AllNodes(module_)) {
  for (const Inst* node : nodes_) by_index_[node] = node;
}

size_t Origins::InputOf(const Inst* in) const {
  const Inst* with_id = in->parent() ? in->function() : in;
  for (size_t input = 0; input < by_input_.size(); ++input) {
    if (std::ranges::count(by_input_[input], with_id) != 0) return input;
  }
  return 0;
}

const Inst* Origins::Find(const InstTest& is_it) const {
  const auto found = std::ranges::find_if(nodes_, is_it);
  return found == nodes_.end() ? nullptr : *found;
}

const Inst* Origins::SourceOf(const Inst* out, const InstTest& fits) const {
  const auto is_source = [&](const Inst* in) { return in->op() == out->op() && fits(in); };
  if (const Inst* origin = OriginOf(out)) return is_source(origin) ? origin : nullptr;
  const Inst* near = Find([&](const Inst* in) { return in->location() == out->location() && is_source(in); });
  return near ? near : Find(is_source);
}

bool Origins::SameType(const Inst* in, const Inst* out) const {
  if (!in || !out) return !in && !out;
  if (IsLogicalPointer(in) && IsLogicalPointer(out)) return SamePointee(Pointee(in), Pointee(out));
  return SameData(in, out, /*is_stored=*/false);
}

bool Origins::SameOperands(std::span<const Operand> in, std::span<const Operand> out) const {
  return std::ranges::equal(in, out, [this](Operand a, Operand b) { return SameOperand(a, b); });
}

bool Origins::SameOperand(Operand in, Operand out) const {
  if (!in.is_id() || !out.is_id()) return in.key() == out.key();
  const Inst* from = in.id();
  const Inst* to = out.id();
  if (IsType(from)) return SameType(from, to);
  // A block, a string or an instruction set.
  if (!from->type()) return from->op() == to->op() && (from->parent() || from->name() == to->name());
  if (IsConstant(from) && (!IsConstant(to) || ConstantBits(from) != ConstantBits(to))) return false;
  if (from->op() == spv::OpConstantComposite && to->op() == from->op() && IsVector(from->type())) {
    return SameType(from->type(), to->type()) && SameOperands(from->operands(), to->operands());
  }
  return SameType(from->type(), to->type());
}

bool Origins::SameData(const Inst* in, const Inst* out, bool is_stored) const {
  if (IsInt(out) && BitWidth(out) == 32 && (IsInt(in) ? BitWidth(in) < 32 : is_stored && IsBool(in))) return true;
  if (in->op() != out->op()) return false;
  // An image gets the format and the Depth of its resource.
  if (Is(in, spv::OpTypeImage) && HaveSameShape(in, out)) return SameData(ElementType(in), ElementType(out), is_stored);
  // Types may form a cycle through pointers.
  if (IsPointer(in)) return IsDeviceAddress(in) == IsDeviceAddress(out);
  const std::pair key(PairKey(in, out), is_stored);
  if (const auto known = same_data_.find(key); known != same_data_.end()) return known->second;
  const bool is_same = std::ranges::equal(in->operands(), out->operands(), [&](Operand a, Operand b) {
    return a.is_id() && b.is_id() && IsType(a.id()) ? SameData(a.id(), b.id(), is_stored) : SameOperand(a, b);
  });
  return same_data_[key] = is_same;
}

}  // namespace spvlegal::blame
