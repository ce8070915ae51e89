#include "passes/interface/built_in_blocks.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/entry_wrapper.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"

namespace spvlegal {
namespace {

Inst* BlockOf(const Inst* variable) { return InnermostElement(Pointee(variable->type())); }

// The blocks that share a built-in with another variable of some entry point.
std::vector<Inst*> FindClashingBlocks(PassContext& context) {
  std::vector<Inst*> blocks;
  InstMap<bool> is_found;
  const auto add = [&](Inst* variable) {
    if (!variable->Has(spv::DecorationBuiltIn) && !std::exchange(is_found[variable], true)) blocks.push_back(variable);
  };
  for (const EntryPoint& entry : context.module().entry_points) {
    std::map<std::pair<spv::StorageClass, uint32_t>, Inst*> firsts;
    for (Inst* variable : entry.interface) {
      const spv::StorageClass storage = StorageOf(variable);
      if ((storage != spv::StorageClassInput && storage != spv::StorageClassOutput) || !IsBuiltIn(variable)) continue;
      const Inst* holder = variable->Has(spv::DecorationBuiltIn) ? variable : BlockOf(variable);
      for (const Decoration& each : holder->decorations()) {
        if (each.kind != spv::DecorationBuiltIn) continue;
        const auto [first, is_new] = firsts.try_emplace({storage, each.operands[0].literal()}, variable);
        if (is_new) continue;
        if (first->second == variable) {
          context.Error(Code::kMalformed, variable, "`" + DisplayName(variable) + "` holds one built-in twice");
          return {};
        }
        add(first->second);
        add(variable);
      }
    }
  }
  return blocks;
}

class Splitter {
 public:
  Splitter(PassContext& context, Inst* whole)
      : context_(context), module_(context.module()), whole_(whole), members_(BlockOf(whole)->size()) {}

  // Returns the new variables.
  std::vector<Inst*> Run() {
    // The indices of vertices come before that of the member.
    size_t depth = 0;
    for (const Inst* type = Pointee(whole_->type()); IsArray(type); type = ElementType(type)) ++depth;
    if (VariableOp(whole_).initializer()) Refuse(whole_);
    Builder b(module_);
    std::vector<std::pair<const Inst*, std::vector<Operand>>> work;
    work.emplace_back(whole_, std::vector<Operand>());
    while (!work.empty()) {
      const auto [pointer, path] = std::move(work.back());
      work.pop_back();
      for (Inst* user : context_.uses()[pointer]) {
        if (!IsAccessChain(user->op())) {
          Refuse(user);
          continue;
        }
        std::vector<Operand> indices = path;
        for (uint32_t i = 1; i < user->size(); ++i) indices.emplace_back(user->arg(i));
        if (indices.size() <= depth) {
          work.emplace_back(user, std::move(indices));
          continue;
        }
        Inst* member = Member(static_cast<uint32_t>(ConstantBits(indices[depth].id()).value_or(0)));
        indices.erase(indices.begin() + static_cast<ptrdiff_t>(depth));
        b.Replace(user, b.Before(user).AccessChain(member, indices));
      }
    }
    std::erase_if(members_, [](const Inst* member) { return member == nullptr; });
    return members_;
  }

 private:
  Inst* Member(uint32_t index) {
    if (members_[index]) return members_[index];
    const Inst* block = BlockOf(whole_);
    Inst* type = WithElement(module_, Pointee(whole_->type()), block->arg(index));
    Inst* variable = module_.NewVariable(StorageOf(whole_), type);
    variable->set_attributes(whole_->attributes());
    variable->set_location(whole_->location());
    for (const Decoration& each : block->decorations()) {
      if (each.member != index) continue;
      if (each.kind == kMemberName) {
        module_.SetName(variable, DecodeString(each.operands));
      } else {
        module_.Decorate(variable, each.kind, each.operands);
      }
    }
    return members_[index] = variable;
  }

  void Refuse(const Inst* where) {
    context_.Error(Code::kUnsupported, where,
                   "`" + DisplayName(whole_) + "` shares a built-in with another variable, so it can only be used " +
                       "member by member, and have no initializer");
  }

  PassContext& context_;
  Module& module_;
  Inst* whole_;
  std::vector<Inst*> members_;
};

// spirv-val adds up the blocks of built-ins over all entry points of one function, and allows one.
bool SeparateEntryPoints(Module& module) {
  const auto is_block = [](const Inst* each) { return IsBuiltIn(each) && !each->Has(spv::DecorationBuiltIn); };
  InstMap<uint32_t> holders;
  for (const EntryPoint& entry : module.entry_points) {
    if (std::ranges::any_of(entry.interface, is_block)) ++holders[entry.function];
  }
  bool changed = false;
  for (EntryPoint& entry : module.entry_points) {
    if (holders.Get(entry.function) < 2 || !entry.function->parameters().empty()) continue;
    WrapEntryPoint(module, entry);
    changed = true;
  }
  return changed;
}

}  // namespace

bool SplitBuiltInBlocks(PassContext& context) {
  Module& module = context.module();
  const std::vector<Inst*> blocks = FindClashingBlocks(context);
  if (blocks.empty()) return SeparateEntryPoints(module);
  std::map<const Inst*, std::vector<Inst*>> members;
  for (Inst* block : blocks) members[block] = Splitter(context, block).Run();
  for (EntryPoint& entry : module.entry_points) {
    std::vector<Inst*> listed;
    for (Inst* variable : entry.interface) {
      if (const auto found = members.find(variable); found != members.end()) {
        listed.insert(listed.end(), found->second.begin(), found->second.end());
      } else {
        listed.push_back(variable);
      }
    }
    entry.interface = std::move(listed);
  }
  SeparateEntryPoints(module);
  return true;
}

}  // namespace spvlegal
