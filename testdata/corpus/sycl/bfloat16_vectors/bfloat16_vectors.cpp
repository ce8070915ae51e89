// Rounds floats to bfloat16 and back. DPC++ writes two editions of its library for that beside the kernel.
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/sycl.hpp>
class K;
void submit(sycl::queue& q, sycl::float4* cells) {
  q.parallel_for<K>(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> it) {
    sycl::float4& cell = cells[it.get_global_id(0)];
    cell = cell.convert<sycl::ext::oneapi::bfloat16>().convert<float>();
  });
}
