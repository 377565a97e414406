// What every other file needs, spelt so that both a C++ compiler and nvcc accept it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#if !defined(STENCIL) || !defined(PRECISION)
#error "Compile with -DSTENCIL=laplap, hdiff or fastwaves, and -DPRECISION=single or double."
#endif

// Marks what runs inside a kernel. A call left standing would keep a loop from vectorising.
#ifdef __CUDACC__
#define KERNEL_CODE __host__ __device__ __forceinline__
#else
#define KERNEL_CODE inline __attribute__((always_inline))
#endif

#define QUOTE_TOKEN(token) #token
#define QUOTE(macro) QUOTE_TOKEN(macro)
#define JOIN_TOKENS(left, right) left##right
#define JOIN(left, right) JOIN_TOKENS(left, right)

using precision_single = float;
using precision_double = double;
using Real = JOIN(precision_, PRECISION);

// A position in a field. A GPU computes 32 bits fastest. On a CPU, only an index as wide as a
// pointer lets the compiler fold a neighbour's offset into the address, which saves registers.
#ifdef __CUDACC__
using Index = int;
#else
using Index = std::ptrdiff_t;
#endif

// Its message is all that the user sees, so it names the cause and the cure.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Extent {
  int x, y, z;
};

inline std::string to_text(Extent extent) {
  return std::to_string(extent.x) + "x" + std::to_string(extent.y) + "x" + std::to_string(extent.z);
}

KERNEL_CODE constexpr int smaller(int a, int b) { return a < b ? a : b; }

constexpr int divide_up(int count, int step) { return count / step + (count % step != 0); }

// For memory that no kernel writes. On a GPU, saying so lets loads move ahead of stores.
template <class T>
KERNEL_CODE T load(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}
