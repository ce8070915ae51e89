#include "cli/clspv/object.h"

#include <span>
#include <stdexcept>

namespace spvlegal::clspv {
namespace {

// Then, for each module, its number of words and its words. The digit is the version of the format.
constexpr std::string_view kSignature = "BC\xC0\xDEspvlegal.o.1";

}  // namespace

bool IsObject(std::string_view bytes) { return bytes.starts_with(kSignature); }

std::string PackObject(const std::vector<Words>& modules) {
  std::string bytes(kSignature);
  for (const Words& module : modules) {
    bytes += BytesOf({static_cast<uint32_t>(module.size())});
    bytes += BytesOf(module);
  }
  return bytes;
}

std::vector<Words> UnpackObject(std::string_view bytes) {
  const Words words = ToWords(bytes.substr(kSignature.size()));
  std::vector<Words> modules;
  for (std::span<const uint32_t> rest = words; !rest.empty(); rest = rest.subspan(size_t{1} + rest[0])) {
    if (rest[0] >= rest.size()) throw std::runtime_error("a compiled object is cut short");
    modules.emplace_back(rest.begin() + 1, rest.begin() + 1 + rest[0]);
  }
  return modules;
}

}  // namespace spvlegal::clspv
