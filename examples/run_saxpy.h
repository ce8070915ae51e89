#ifndef SPVLEGAL_EXAMPLES_RUN_SAXPY_H_
#define SPVLEGAL_EXAMPLES_RUN_SAXPY_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs the legalized saxpy.cl on the first Vulkan device and checks the result. Returns an exit status. */
int RunSaxpy(const uint32_t* words, size_t word_count);

#ifdef __cplusplus
}
#endif

#endif /* SPVLEGAL_EXAMPLES_RUN_SAXPY_H_ */
