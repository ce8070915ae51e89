// The types of instructions, as tables. A signature has one letter for the result, then one for each operand.
//
//   i f b n   a scalar: integer, float, bool, or either number
//   I F B N   the same, or a vector of them; an operand has as many lanes as the result
//   J G C X   like I F B N, with any number of lanes
//   =  ^      the class, width and lanes of the result, or of the operand before; signedness is free
//   ~         like =, or one lane of it
//   e         one lane of the result
//   K         like I, or a scalar
//   p m       a pointer; a matrix
//   g h s     an image; a sampled image; a sampler
//   a         a value of any type
//   l         a literal
//   -         no result, or a void one
//   .         any further numbers and literals; in an extended instruction, any values
#ifndef SPVLEGAL_CORE_VERIFY_SIGNATURES_H_
#define SPVLEGAL_CORE_VERIFY_SIGNATURES_H_

#include <cstdint>

#include "core/ir/inst.h"

namespace spvlegal::verify {

// Each returns null if the table has no entry.
const char* CoreSignature(spv::Op op);
const char* GlslSignature(uint32_t instruction);
const char* OpenClSignature(uint32_t instruction);

}  // namespace spvlegal::verify

#endif  // SPVLEGAL_CORE_VERIFY_SIGNATURES_H_
