#ifndef SPVLEGAL_CORE_IR_INTERNAL_H_
#define SPVLEGAL_CORE_IR_INTERNAL_H_

#include <string_view>

#include "spirv/unified1/spirv.hpp"

namespace spvlegal {

// Opcodes and decorations of our own, for what passes tell each other and SPIR-V has no word for.

// Ends the invocation. Operands: an OpString with a printf format, then its values. OpUnreachable follows it.
inline constexpr auto kOpAbort = static_cast<spv::Op>(0x3F00);
// A call to __spvlegal_error, with its arguments. It is an error if it is still there when zombies are reported.
inline constexpr auto kOpDeferredError = static_cast<spv::Op>(0x3F01);
// Keeps the arguments of a call that was refused, so that the zombies among them are reported too.
inline constexpr auto kOpRefusedCall = static_cast<spv::Op>(0x3F02);
// Gives a type to an untyped pointer into a descriptor heap. The writer puts the operand in its place.
inline constexpr auto kOpHeapCast = static_cast<spv::Op>(0x3F03);

// OpMemberName, kept as a decoration of the struct.
inline constexpr auto kMemberName = static_cast<spv::Decoration>(0x3F00);
// On an OpPtrDiff: if the pointers lead into different variables, any result will do.
inline constexpr auto kWithinOneVariable = static_cast<spv::Decoration>(0x3F01);
// On a store that stands for an initializer. It may write to what is read-only afterwards.
inline constexpr auto kInitializes = static_cast<spv::Decoration>(0x3F02);
// On a query of an image's channels: the result is OpenCL C's CLK_ constant, not SPIR-V's enumerant.
inline constexpr auto kGivesOpenClValue = static_cast<spv::Decoration>(0x3F03);

// Whether the writer leaves the decoration out.
constexpr bool IsInternal(spv::Decoration kind) { return kind >= kWithinOneVariable && kind <= kGivesOpenClValue; }

// Of SPIR-V's opcodes and of ours.
std::string_view OpcodeName(spv::Op op);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_INTERNAL_H_
