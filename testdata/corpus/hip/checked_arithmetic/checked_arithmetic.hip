// Sums and products that report overflow. The LLVM translator writes a wrong body for the unsigned product.
#include "prelude.h"
struct Answer { unsigned product; int sum, difference, flags; };
KERNEL k(const int* in, Answer* out) {
  int a = in[2 * global_id()], b = in[2 * global_id() + 1];
  Answer answer;
  answer.flags = __builtin_mul_overflow((unsigned)a, (unsigned)b, &answer.product) +
                 2 * __builtin_add_overflow(a, b, &answer.sum) + 4 * __builtin_sub_overflow(a, b, &answer.difference);
  out[global_id()] = answer;
}
