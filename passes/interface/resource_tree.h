#ifndef SPVLEGAL_PASSES_INTERFACE_RESOURCE_TREE_H_
#define SPVLEGAL_PASSES_INTERFACE_RESOURCE_TREE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// A global struct of resources, or an array of such structs, taken apart down to its resources and its plain data.
class ResourceTree {
 public:
  enum class Kind : uint8_t { kGroup, kResource, kData };

  struct Node {
    Kind kind = Kind::kGroup;
    Inst* type = nullptr;
    std::string name;
    std::vector<uint32_t> parts;  // Of a group: positions in nodes().
    // Of data: the struct member that it is, and its offset in the whole if the module gives one.
    const Inst* holder = nullptr;
    uint32_t member = 0;
    std::optional<uint64_t> offset;
  };

  // Whether the variable is such a struct or array. Linear in the number of types over all calls.
  bool IsGroup(const Inst* variable);
  // False if an array of structs has no fixed length, or there are too many members.
  bool Build(const Inst* variable);

  // In the order of declaration. The first is the whole.
  const std::vector<Node>& nodes() const { return nodes_; }
  // One for each resource, and one for all the data.
  uint32_t BindingCount() const;

 private:
  // What the members of a struct are, at any depth. Each may come with those before it.
  enum class Contents : uint8_t { kUnknown, kPlain, kBuffers, kHandles };

  Contents ContentsOf(Inst* type);
  bool HoldsOnlyBlocks(Inst* type);
  bool Add(Node node);

  InstMap<Contents> contents_;
  InstMap<std::optional<bool>> holds_only_blocks_;
  std::vector<Node> nodes_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_RESOURCE_TREE_H_
