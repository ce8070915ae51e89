// Each work-item looks a key up in a search tree that the host has linked. tree.spv is what oneAPI DPC++ 2025.3 makes
// of it, in the folder `device`, by the recipe of docs/producers.md at -O2.
#include <sycl/sycl.hpp>

struct Node {
  const Node* left;
  const Node* right;
  int key;
  int value;
};

// The members are the kernel's arguments, in this order.
struct LookUp {
  const Node* root;
  int* cells;  // Each holds a key, and gets its value.
  int missing;

  void operator()(sycl::nd_item<1> item) const {
    int& cell = cells[item.get_global_id(0)];
    const Node* node = root;
    while (node && node->key != cell) node = cell < node->key ? node->left : node->right;
    cell = node ? node->value : missing;
  }
};

void Submit(sycl::queue& queue, sycl::nd_range<1> range, LookUp kernel) { queue.parallel_for(range, kernel); }
