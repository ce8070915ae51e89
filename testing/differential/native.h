/* What a generated program needs of OpenCL C to compile as C. run_kernel.cc defines the functions. */
#ifndef SPVLEGAL_TESTING_DIFFERENTIAL_NATIVE_H_
#define SPVLEGAL_TESTING_DIFFERENTIAL_NATIVE_H_

#include <tgmath.h>

#define KERNEL
#define PRIVATE
#define GLOBAL
#define LOCAL
#define CONSTANT const
#define SHARED static
#define CLK_LOCAL_MEM_FENCE 1

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

typedef union {
  uint bits;
  float number;
} Float;
typedef union {
  ulong bits;
  double number;
} Double;

static inline uint as_uint(float number) { return (Float){.number = number}.bits; }
static inline ulong as_ulong(double number) { return (Double){.number = number}.bits; }
static inline float as_float(uint bits) { return (Float){.bits = bits}.number; }
static inline double as_double(ulong bits) { return (Double){.bits = bits}.number; }

ulong get_global_id(uint axis) __asm__("_Z13get_global_idj");
ulong get_local_id(uint axis) __asm__("_Z12get_local_idj");
void barrier(uint flags) __asm__("_Z7barrierj");

#endif /* SPVLEGAL_TESTING_DIFFERENTIAL_NATIVE_H_ */
