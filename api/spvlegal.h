/* spvlegal's C interface: relaxed SPIR-V in, SPIR-V for Vulkan out.
 *
 * The ABI is stable: later versions only add functions, options, constants, and members at the end of
 * spvlegal_diagnostic. Every function may be called on many threads at once, with the same result too. None prints,
 * exits, throws or keeps state. */
#ifndef SPVLEGAL_API_SPVLEGAL_H_
#define SPVLEGAL_API_SPVLEGAL_H_

/* NOLINTBEGIN: this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* A binary of either byte order, or assembly text. */
typedef struct spvlegal_input {
  const char* name; /* For diagnostics; may be NULL. */
  const void* bytes;
  size_t size; /* In bytes. */
} spvlegal_input;

/* A long flag of the command-line tool, without the dashes: {"forbid", "Int8,Int16"}, {"strip-debug", NULL}. */
typedef struct spvlegal_option {
  const char* name;
  const char* value;
} spvlegal_option;

typedef struct spvlegal_diagnostic {
  uint32_t is_error; /* Else a remark. */
  uint32_t line;     /* From 1; 0 if unknown. */
  uint32_t column;
  const char* file; /* The source file, or else the input's name. */
  const char* code;
  const char* message; /* Not escaped: it may quote the module. */
} spvlegal_diagnostic;

/* The tool's exit statuses. */
enum { SPVLEGAL_DONE = 0, SPVLEGAL_REFUSED = 1, SPVLEGAL_BAD_USAGE = 2, SPVLEGAL_INTERNAL_ERROR = 3 };

/* The texts of a result. */
enum {
  SPVLEGAL_DIAGNOSTICS_TEXT = 0,
  SPVLEGAL_DIAGNOSTICS_COLOR_TEXT = 1,
  SPVLEGAL_DIAGNOSTICS_JSON = 2,
  SPVLEGAL_DIAGNOSTICS_SARIF = 3,
  SPVLEGAL_REFLECTION = 4, /* JSON, if the option "reflect" is given. */
  SPVLEGAL_EMITTED = 5,    /* The module as the option "emit" asks for it, unless that is "spv". */
  SPVLEGAL_TRACE = 6       /* From the options "print-after" and "time-passes". */
};

/* Owns everything that the functions below return. */
typedef struct spvlegal_result spvlegal_result;

/* Links the inputs into one module and legalizes it. Returns NULL only if memory runs out; the functions below take
 * NULL as an empty result with the status SPVLEGAL_INTERNAL_ERROR. */
spvlegal_result* spvlegal_legalize(const spvlegal_input* inputs, size_t input_count, const spvlegal_option* options,
                                   size_t option_count);

int spvlegal_result_status(const spvlegal_result* result);

/* NULL, and a count of 0, unless the status is SPVLEGAL_DONE. */
const uint32_t* spvlegal_result_words(const spvlegal_result* result, size_t* word_count);

/* Never NULL: a text that the result does not have is empty. */
const char* spvlegal_result_text(const spvlegal_result* result, int which);

/* NULL past the last one. */
const spvlegal_diagnostic* spvlegal_result_diagnostic(const spvlegal_result* result, size_t index);

void spvlegal_result_free(spvlegal_result* result);

/* "MAJOR.MINOR.PATCH" */
const char* spvlegal_version(void);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif /* SPVLEGAL_API_SPVLEGAL_H_ */
