// Just enough of the CUDA runtime to run cuda.hpp on a CPU, one thread after another.
//
// It shows faults in indexing, bounds, the barrier, shared memory's size and error handling. It
// shows nothing about nvcc's code or a real GPU. Build with AddressSanitizer and -D__CUDACC__.
//
// FAKE_CUDA_FAIL=N makes the Nth call fail, and FAKE_CUDA_REGISTERS sets each kernel's registers.
#pragma once

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define __host__
#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
inline dim3 threadIdx, blockIdx, blockDim;

enum cudaError_t { cudaSuccess, cudaErrorNoDevice, cudaErrorInsufficientDriver, cudaErrorUnknown };
enum cudaMemcpyKind { cudaMemcpyDefault };
enum cudaDeviceAttr {
  cudaDevAttrMaxBlockDimX,
  cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ,
  cudaDevAttrMaxGridDimX,
  cudaDevAttrMaxGridDimY,
  cudaDevAttrMaxGridDimZ,
};
using cudaEvent_t = int;
struct cudaFuncAttributes {
  int maxThreadsPerBlock, numRegs;
};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes;
};

namespace device {
int shared_indices[48 * 1024 / sizeof(int)];
}

namespace fake {

inline int setting(const char* name, int otherwise) {
  return std::getenv(name) ? std::atoi(std::getenv(name)) : otherwise;
}

inline cudaError_t status() {
  static int calls = 0;
  if (++calls != setting("FAKE_CUDA_FAIL", 0)) return cudaSuccess;
  std::puts("a call failed");
  std::fflush(stdout);
  return cudaErrorUnknown;
}

inline void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "fake CUDA: %s\n", otherwise);
  std::abort();
}

inline dim3 position(unsigned number, dim3 extent) {
  return {number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y};
}

inline bool barrier_open;
struct AtBarrier {};

// Every thread runs up to the barrier, and then again from its start to its end. That is sound for
// one barrier, with nothing before it that minds being done twice. The last thread goes first, so
// that without the barrier it would read shared memory that nobody has written.
template <class Thread>
void run_block(std::size_t shared_bytes, Thread thread) {
  char* shared = reinterpret_cast<char*>(device::shared_indices);
  std::memset(shared, 0x3F, shared_bytes);
  const int threads = blockDim.x * blockDim.y * blockDim.z;
  for (const bool open : {false, true}) {
    barrier_open = open;
    int waiting = 0;
    for (int number = threads - 1; number >= 0; --number) {
      threadIdx = position(number, blockDim);
      try {
        thread();
      } catch (AtBarrier) {
        ++waiting;
      }
    }
    if (waiting == 0) return;
    require(waiting == threads, "only some threads of a block reached the barrier");
  }
}

}  // namespace fake

inline void __syncthreads() {
  if (!fake::barrier_open) throw fake::AtBarrier();
}

template <class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Arguments...),
                               Arguments... arguments) {
  constexpr std::size_t most = sizeof device::shared_indices;
  const std::size_t bytes = config->dynamicSmemBytes;
  fake::require(bytes <= most, "a block asked for more than 48 KiB of shared memory");
  char* shared = reinterpret_cast<char*>(device::shared_indices);
  ASAN_UNPOISON_MEMORY_REGION(shared, bytes);
  ASAN_POISON_MEMORY_REGION(shared + bytes, most - bytes);
  blockDim = config->blockDim;
  const dim3 blocks = config->gridDim;
  for (unsigned number = 0; number < blocks.x * blocks.y * blocks.z; ++number) {
    blockIdx = fake::position(number, blocks);
    fake::run_block(bytes, [&] { kernel(arguments...); });
  }
  return fake::status();
}

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel*) {
  attributes->numRegs = fake::setting("FAKE_CUDA_REGISTERS", 32);
  attributes->maxThreadsPerBlock = std::min(1024, 65536 / attributes->numRegs);
  return fake::status();
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  constexpr int limits[] = {1024, 1024, 64, 2147483647, 65535, 65535};
  *value = limits[attribute];
  return fake::status();
}

inline cudaError_t cudaMalloc(void** start, std::size_t bytes) {
  *start = std::memset(std::malloc(bytes), 0x3F, bytes);
  return fake::status();
}

inline cudaError_t cudaFree(void* start) {
  std::free(start);
  return fake::status();
}

inline cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return fake::status();
}

inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 0.25;
  return fake::status();
}

inline cudaError_t cudaGetDevice(int*) { return fake::status(); }
inline cudaError_t cudaEventCreate(cudaEvent_t*) { return fake::status(); }
inline cudaError_t cudaEventRecord(cudaEvent_t) { return fake::status(); }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return fake::status(); }
inline cudaError_t cudaEventDestroy(cudaEvent_t) { return fake::status(); }
inline const char* cudaGetErrorString(cudaError_t) { return "a made-up error"; }
