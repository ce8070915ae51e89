#ifndef SPVLEGAL_CORE_IR_SEMANTICS_H_
#define SPVLEGAL_CORE_IR_SEMANTICS_H_

namespace spvlegal {

// What the language of the input promises and demands, beyond what its instructions say. The reader settles it, and it
// stays so after the code was translated. The defaults are those of a shader.
struct Semantics {
  // Memory is C's: an index may leave its array, any pointer may access any type, a stated alignment is true, and a
  // copy takes the padding too.
  bool has_c_memory = false;
  // Types have the sizes that OpenCL C gives them, which are always complete.
  bool has_c_layout = false;
  // Floats follow OpenCL: NaNs and infinities can be tested for, and remainders are exact.
  bool has_opencl_floats = false;
  // Atomics and barriers follow OpenCL's memory model.
  bool has_opencl_ordering = false;
  // The host binds the module's own variables. Else it passes arguments, and the variables for those are ours.
  bool host_binds_variables = true;
  // A capability or an extension that the input declares is one that the host will enable.
  bool declares_device_features = true;
  // Merge instructions say where invocations meet again. Else they only carry hints.
  bool merges_reconverge = true;
};

inline constexpr Semantics kKernelSemantics = {.has_c_memory = true,
                                               .has_c_layout = true,
                                               .has_opencl_floats = true,
                                               .has_opencl_ordering = true,
                                               .host_binds_variables = false,
                                               .declares_device_features = false,
                                               .merges_reconverge = false};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_SEMANTICS_H_
