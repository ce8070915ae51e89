#include "passes/interface/split_resources.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/interface/resource_tree.h"

namespace spvlegal {
namespace {

using Kind = ResourceTree::Kind;
using Node = ResourceTree::Node;

class Splitter {
 public:
  Splitter(PassContext& context, Inst* whole, const std::vector<Node>& nodes)
      : context_(context), module_(context.module()), b_(module_), whole_(whole), nodes_(nodes), homes_(nodes.size()) {}

  void Run() {
    MakeDataBlock();
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].kind == Kind::kResource) homes_[i].variable = MakeResource(nodes_[i]);
    }
    RedirectChains();
    whole_->set_operand(VariableOp::kStorage, Lit(spv::StorageClassPrivate));
    whole_->set_type(module_.PointerType(spv::StorageClassPrivate, nodes_[0].type));
    whole_->set_attributes(module_.NewAttributes({.name = whole_->name()}));
    if (!other_users_.empty()) FillCopy();
  }

 private:
  // Where a resource or a piece of data now is.
  struct Home {
    Inst* variable = nullptr;
    std::optional<uint32_t> member;
    const Inst* whole_user = nullptr;  // Code that may reach anything within this node.
  };

  Inst* MakeVariable(spv::StorageClass storage, Inst* type, std::string_view name) {
    Inst* variable = module_.NewVariable(storage, type);
    variable->set_attributes(whole_->attributes());
    variable->set_location(whole_->location());
    module_.SetName(variable, name);
    if (const std::optional<uint32_t> first = whole_->DecorationValue(spv::DecorationBinding)) {
      module_.Decorate(variable, spv::DecorationBinding, {Lit(*first + bindings_used_++)});
    }
    return variable;
  }

  void MakeDataBlock() {
    const bool has_offsets =
        std::ranges::all_of(nodes_, [](const Node& node) { return node.kind != Kind::kData || node.offset; });
    std::vector<Operand> members;
    std::vector<Decoration> decorations = {module_.NewDecoration(spv::DecorationBlock)};
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      if (node.kind != Kind::kData) continue;
      const auto member = static_cast<uint32_t>(members.size());
      homes_[i].member = member;
      members.emplace_back(node.type);
      for (const spv::Decoration kind : {kMemberName, spv::DecorationRowMajor, spv::DecorationColMajor,
                                         spv::DecorationMatrixStride, spv::DecorationRelaxedPrecision}) {
        const Decoration* given = node.holder->FindDecoration(kind, node.member);
        if (given) decorations.push_back({kind, member, given->operands});
      }
      if (!has_offsets) continue;
      decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(node.offset.value_or(0))}, member));
    }
    if (members.empty()) return;
    Inst* type = module_.StructType(members, module_.NewAttributes({nodes_[0].type->name(), {}, 0, decorations}));
    Inst* block = MakeVariable(spv::StorageClassUniform, type, whole_->name());
    for (Home& home : homes_) home.variable = home.member ? block : nullptr;
  }

  Inst* MakeResource(const Node& node) {
    const Inst* element = InnermostElement(node.type);
    Inst* type = node.type;
    spv::StorageClass storage = spv::StorageClassUniformConstant;
    if (IsPointer(element)) {
      type = IsArray(type) ? module_.ArrayType(Pointee(element), ArrayLength(type)) : Pointee(element);
      storage = StorageOf(element) == spv::StorageClassUniform ? StorageOf(element) : spv::StorageClassStorageBuffer;
      if (IsHandle(InnermostElement(type))) storage = spv::StorageClassUniformConstant;
    } else if (IsStruct(element)) {
      const bool is_sized_by_host = element->size() > 0 && IsRuntimeArray(element->arg(element->size() - 1));
      const bool is_storage = (is_sized_by_host || StorageOf(whole_) == spv::StorageClassStorageBuffer) &&
                              element->Has(spv::DecorationBlock);
      storage = is_storage ? spv::StorageClassStorageBuffer : spv::StorageClassUniform;
    }
    return MakeVariable(storage, type, node.name);
  }

  static bool IsHeldByPointer(const Node& node) {
    return node.kind == Kind::kResource && IsPointer(InnermostElement(node.type));
  }

  Inst* PointerTo(uint32_t position, std::vector<Operand> indices) {
    const Home& home = homes_[position];
    if (home.member) indices.insert(indices.begin(), module_.U32(*home.member));
    return b_.AccessChain(home.variable, indices);
  }

  void RedirectChains() {
    std::vector<std::pair<const Inst*, uint32_t>> groups = {{whole_, 0}};
    while (!groups.empty()) {
      const auto [pointer, group] = groups.back();
      groups.pop_back();
      for (Inst* user : context_.uses()[pointer]) {
        uint32_t position = group;
        uint32_t next = 1;
        const bool is_chain = IsAccessChain(user->op());
        for (; is_chain && next < user->size() && nodes_[position].kind == Kind::kGroup; ++next) {
          const uint64_t index = ConstantBits(user->arg(next)).value_or(~uint64_t{0});
          if (index >= nodes_[position].parts.size()) break;
          position = nodes_[position].parts[index];
        }
        if (is_chain && nodes_[position].kind != Kind::kGroup && !IsHeldByPointer(nodes_[position])) {
          const std::span<const Operand> rest = user->operands().subspan(next);
          b_.Before(user).Replace(user, PointerTo(position, {rest.begin(), rest.end()}));
        } else if (is_chain && next == user->size() && nodes_[position].kind == Kind::kGroup) {
          groups.emplace_back(user, position);
        } else {
          other_users_.push_back(user);
          if (!homes_[position].whole_user) homes_[position].whole_user = user;
        }
      }
    }
  }

  // Only entry points that use the copy fill it, so that the others do not gain resources.
  void FillCopy() {
    InstMap<bool> uses_copy;
    for (const Inst* user : other_users_) uses_copy[user->function()] = true;
    for (const EntryPoint& entry : module_.entry_points) {
      const std::vector<Function*> tree = context_.call_graph().CallTree(entry.function);
      if (std::ranges::none_of(tree, [&](const Function* each) { return uses_copy.Get(each); })) continue;
      b_.AtStart(entry.function->entry());
      Fill(whole_, 0, nullptr);
    }
  }

  void Fill(Inst* copy, uint32_t position, const Inst* user) {
    const Node& node = nodes_[position];
    if (!user) user = homes_[position].whole_user;
    if (node.kind == Kind::kResource) return FillResource(copy, homes_[position].variable, node, user);
    if (node.kind == Kind::kData) b_.Store(copy, b_.Load(PointerTo(position, {})));
    for (uint32_t i = 0; i < node.parts.size(); ++i) Fill(b_.AccessChain(copy, {module_.U32(i)}), node.parts[i], user);
  }

  // Without a `user`, what cannot be copied is not missed.
  void FillResource(Inst* copy, Inst* resource, const Node& node, const Inst* user) {
    const Inst* type = Pointee(copy->type());
    if (IsPointer(type) || IsHandle(type)) {
      b_.Store(copy, IsPointer(type) ? resource : b_.Load(resource));
      return;
    }
    const std::optional<uint64_t> count = IsArray(type) ? PartCount(type) : std::nullopt;
    if (!count || *count > limits::kValueParts) {
      if (!user) return;
      context_.Error(Code::kUnsupported, user,
                     "`" + node.name + "` is a buffer or an unbounded array, so the struct that holds it can only be " +
                         "used member by member, with constant indices");
      return;
    }
    for (uint32_t i = 0; i < *count; ++i) {
      Inst* element = b_.AccessChain(copy, {module_.U32(i)});
      FillResource(element, b_.AccessChain(resource, {module_.U32(i)}), node, user);
    }
  }

  PassContext& context_;
  Module& module_;
  Builder b_;
  Inst* whole_;
  const std::vector<Node>& nodes_;
  std::vector<Home> homes_;
  std::vector<const Inst*> other_users_;
  uint32_t bindings_used_ = 0;
};

}  // namespace

std::vector<Inst*> FindStructsOfResources(const Module& module) {
  if (!module.semantics.host_binds_variables || module.Declares(spv::CapabilityBindlessTextureNV)) return {};
  ResourceTree tree;
  std::vector<Inst*> groups;
  std::ranges::copy_if(module.variables, std::back_inserter(groups), [&](Inst* each) { return tree.IsGroup(each); });
  return groups;
}

bool SplitResources(PassContext& context) {
  const std::vector<Inst*> groups = FindStructsOfResources(context.module());
  ResourceTree tree;
  for (Inst* variable : groups) {
    if (tree.Build(variable)) {
      Splitter(context, variable, tree.nodes()).Run();
    } else {
      const std::span<Inst* const> users = context.uses()[variable];
      context.Error(Code::kUnsupported, users.empty() ? variable : users.front(),
                    "`" + DisplayName(variable) + "` holds structs of resources in an array that has no fixed length " +
                        "or is too long to give each resource a binding");
    }
  }
  return !groups.empty();
}

}  // namespace spvlegal
