// A host that knows of a module only what NonSemantic.ClspvReflection says, and has clvk's habits: it splits launches,
// packs descriptor sets, binds buffers at their exact size and prints from a buffer. Where clvk would fail or crash, it
// throws std::runtime_error.
#ifndef SPVLEGAL_TESTING_CLVK_HOST_H_
#define SPVLEGAL_TESTING_CLVK_HOST_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "testing/vulkan_runner.h"

namespace spvlegal::test {

using Axes = std::array<uint32_t, 3>;

struct ClvkRange {
  Axes global = {1, 1, 1};
  Axes local = {1, 1, 1};
  Axes offset = {0, 0, 0};
  uint32_t dimensions = 3;
  uint32_t most_groups = 65535;  // On each axis of one dispatch.
};

struct ClvkArgument {
  Resource resource;  // The bytes of a value or of local memory; a buffer, an image or a sampler.
  uint32_t channel_order = 0;
  uint32_t channel_type = 0;
};

class ClvkHost {
 public:
  // The operands of an instruction: constants by their value, all others by their id.
  using Note = std::vector<uint32_t>;

  explicit ClvkHost(std::vector<uint32_t> module);

  std::vector<Note> Notes(uint32_t instruction) const;
  const std::string& String(uint32_t id) const { return strings_.at(id); }
  const std::vector<uint32_t>& capabilities() const { return capabilities_; }

  // Reads the buffers back, and returns what was printed.
  std::string Launch(const std::string& kernel, const ClvkRange& range, std::vector<ClvkArgument>& arguments) const;

 private:
  struct Entry {
    uint32_t id;
    uint32_t instruction;
    Note note;
  };
  class Binder;

  void DispatchParts(const ClvkRange& range, Dispatch& dispatch) const;
  void Push(uint32_t instruction, const Axes& value, Dispatch& dispatch) const;
  std::string Printed(const std::vector<uint32_t>& buffer) const;

  std::vector<uint32_t> module_;
  std::vector<Entry> entries_;
  std::map<uint32_t, std::string> strings_;
  std::vector<uint32_t> capabilities_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_CLVK_HOST_H_
