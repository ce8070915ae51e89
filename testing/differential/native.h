/* What a generated program needs of OpenCL C to compile as C. run_kernel.cc defines the functions. */
#ifndef SPVLEGAL_TESTING_DIFFERENTIAL_NATIVE_H_
#define SPVLEGAL_TESTING_DIFFERENTIAL_NATIVE_H_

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

ulong get_global_id(uint axis) __asm__("_Z13get_global_idj");
ulong get_local_id(uint axis) __asm__("_Z12get_local_idj");
void barrier(uint flags) __asm__("_Z7barrierj");

#endif /* SPVLEGAL_TESTING_DIFFERENTIAL_NATIVE_H_ */
