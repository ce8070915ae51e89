// The shaders of a drawing: those of the module under test, and ours that stand in for the stages it lacks.
#ifndef SPVLEGAL_TESTING_DRAWING_STAGES_H_
#define SPVLEGAL_TESTING_DRAWING_STAGES_H_

#include <cstdint>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

#include "testing/vulkan_runner.h"

namespace spvlegal::test {

// For each stage of the module: the entry point that the dispatch names, else the first.
std::map<spv::ExecutionModel, std::string> ChooseEntryPoints(std::span<const uint32_t> module,
                                                             const Dispatch& dispatch);

// A vertex shader for one triangle that covers the top left quarter of the viewport. Its output at location 0 is a vec2
// that runs from (0, 0) to (1, 1) over that quarter. A larger one would be clipped into two, with helper invocations
// where they meet.
std::vector<uint32_t> CoveringVertexShader();

// A geometry shader that takes points, and writes each to the dispatch's vertex outputs.
std::vector<uint32_t> CapturingGeometryShader(const Dispatch& dispatch);

// Where that shader expects the buffer of a vertex output, in set 0.
inline uint32_t CaptureBinding(const Resource& output) { return 100 + output.binding; }

// How many values an attribute or a vertex output has for each vertex. Throws std::runtime_error unless it is 1 to 4.
uint32_t LanesPerVertex(const Resource& resource, const Dispatch& dispatch);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_DRAWING_STAGES_H_
