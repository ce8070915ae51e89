/* Legalizes a kernel at run time through the C interface, and runs it: library_client saxpy.spv */
#include <stdio.h>

#include "run_saxpy.h"
#include "spvlegal.h"

int main(int argc, char** argv) {
  static char bytes[1 << 16];
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) {
    fputs("usage: library_client saxpy.spv\n", stderr);
    return 2;
  }
  const spvlegal_input input = {argv[1], bytes, fread(bytes, 1, sizeof bytes, file)};
  fclose(file);

  const spvlegal_option options[] = {{"target-env", "vulkan1.2"}, {"strip-debug", NULL}};
  spvlegal_result* result = spvlegal_legalize(&input, 1, options, 2);
  fputs(spvlegal_result_text(result, SPVLEGAL_DIAGNOSTICS_TEXT), stderr);
  int status = spvlegal_result_status(result);
  if (status == SPVLEGAL_DONE) {
    size_t word_count;
    const uint32_t* words = spvlegal_result_words(result, &word_count);
    status = RunSaxpy(words, word_count);
  }
  spvlegal_result_free(result);
  return status;
}
