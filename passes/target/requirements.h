#ifndef SPVLEGAL_PASSES_TARGET_REQUIREMENTS_H_
#define SPVLEGAL_PASSES_TARGET_REQUIREMENTS_H_

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Collects what a module uses, and then declares the capabilities, extensions and version that provide it.
// Each `where` is the code to blame if that cannot be done.
class Requirements {
 public:
  explicit Requirements(PassContext& context) : context_(context), module_(context.module()) {}

  // An opcode or enumerant that Vulkan has.
  void Use(const grammar::Entry& entry, const Inst* where);
  void Need(spv::Capability capability, const Inst* where);
  void NeedExtension(std::string_view name, const Inst* where);
  // Whether Need or Use asked for exactly this capability.
  bool Needs(spv::Capability capability) const;

  // Replaces the module's declarations. Of the old ones, those stay that may be needed in ways we do not see.
  void Declare();

 private:
  struct Used {
    const grammar::Entry* entry;
    const Inst* where;
  };
  struct Extension {
    std::string name;
    const Inst* where;
  };

  void KeepDeclaredCapabilities();
  void KeepDeclaredExtensions();
  bool IsEnabled(spv::Capability capability) const;
  bool IsForbidden(const grammar::Entry& capability) const;
  bool TargetHas(const grammar::Entry& entry) const;
  void ChooseCapability(const Used& use);
  void Provide(const Used& use, std::string_view noun);
  void ProvideVersion(uint32_t version, const Inst* where, const std::string& what);

  PassContext& context_;
  Module& module_;
  std::unordered_set<const grammar::Entry*> seen_;
  std::vector<Used> uses_;
  std::vector<Used> capabilities_;
  std::vector<Extension> extensions_;
  std::vector<std::string> given_extensions_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_REQUIREMENTS_H_
