/* Runs a kernel that CMake legalized into a header at build time. */
#include "run_saxpy.h"
#include "saxpy.h"

int main(void) { return RunSaxpy(saxpy_spv, sizeof saxpy_spv / sizeof *saxpy_spv); }
