// A GPU as the device, with the functions of cpu.hpp. `threads` is the block shape.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <memory>

#include "variants.hpp"

#define CHECKED(call) device::check(call, #call)

namespace device {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  const bool no_gpu = status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver;
  throw Failure(std::string(no_gpu ? "no usable GPU" : call) + ": " + cudaGetErrorString(status) +
                (no_gpu ? ". See what nvidia-smi says, or build for the CPU." : "."));
}

// For destructors, which must not throw. While a Failure is on its way, that one is the cause.
inline void check_release(cudaError_t status) {
  if (status == cudaSuccess || std::uncaught_exceptions() > 0) return;
  std::fprintf(stderr, "stencil: releasing a resource: %s.\n", cudaGetErrorString(status));
  std::_Exit(EXIT_FAILURE);
}

using Memory = std::shared_ptr<void>;

inline Memory allocate(std::size_t bytes) {
  void* start = nullptr;
  CHECKED(cudaMalloc(&start, bytes));
  return Memory(start, [](void* memory) { check_release(cudaFree(memory)); });
}

inline void transfer(void* to, const void* from, std::size_t bytes) {
  CHECKED(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

struct Event {
  cudaEvent_t handle;

  Event() { CHECKED(cudaEventCreate(&handle)); }
  Event(const Event&) = delete;
  ~Event() { check_release(cudaEventDestroy(handle)); }
};

inline double nanoseconds(const std::function<void()>& run) {
  const Event start, stop;
  CHECKED(cudaEventRecord(start.handle));
  run();
  CHECKED(cudaEventRecord(stop.handle));
  CHECKED(cudaEventSynchronize(stop.handle));  // A fault inside the kernel is reported here.
  float milliseconds = 0;
  CHECKED(cudaEventElapsedTime(&milliseconds, start.handle, stop.handle));
  return milliseconds * 1e6;
}

__device__ __forceinline__ Extent this_thread() {
  return {int(blockIdx.x * blockDim.x + threadIdx.x), int(blockIdx.y * blockDim.y + threadIdx.y),
          int(blockIdx.z * blockDim.z + threadIdx.z)};
}

template <class Body>
__global__ void run_indices(Body body, int count) {
  const int i = this_thread().x;
  if (i < count) body(i);
}

template <class Kernel>
__global__ void run_threads(Kernel kernel, Extent work) {
  const Extent me = this_thread();
  if (me.x < work.x && me.y < work.y && me.z < work.z) kernel(me.x, me.y, me.z);
}

extern __shared__ int shared_indices[];

// Threads beyond the grid's edge must reach the barrier too, so none returns early. Every block
// has a level inside the grid, its lowest, and the threads of that level do the looking up.
template <class Kernel>
__global__ void run_sharing_threads(Kernel kernel, Extent work) {
  const Extent me = this_thread();
  const bool column_inside = me.x < work.x && me.y < work.y;
  const int columns = blockDim.x * blockDim.y;
  int* mine = shared_indices + (threadIdx.y * blockDim.x + threadIdx.x);
  if (column_inside && threadIdx.z == 0) kernel.share(me.x, me.y, mine, columns);
  __syncthreads();
  if (column_inside && me.z < work.z) kernel(me.x, me.y, me.z, mine, columns);
}

inline cudaLaunchConfig_t launch_config(const Shape& shape, std::size_t shared_bytes) {
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(shape.blocks.x, shape.blocks.y, shape.blocks.z);
  config.blockDim = dim3(shape.threads.x, shape.threads.y, shape.threads.z);
  config.dynamicSmemBytes = shared_bytes;
  return config;
}

template <class Body>
void for_each_index(int count, Body body) {
  const cudaLaunchConfig_t config = launch_config(Shape({count, 1, 1}, {256, 1, 1}), 0);
  CHECKED(cudaLaunchKernelEx(&config, run_indices<Body>, body, count));
}

inline Extent limit(cudaDeviceAttr x, cudaDeviceAttr y, cudaDeviceAttr z) {
  int gpu = 0;
  CHECKED(cudaGetDevice(&gpu));
  Extent most = {};
  CHECKED(cudaDeviceGetAttribute(&most.x, x, gpu));
  CHECKED(cudaDeviceGetAttribute(&most.y, y, gpu));
  CHECKED(cudaDeviceGetAttribute(&most.z, z, gpu));
  return most;
}

inline bool exceeds(Extent extent, Extent most) {
  return extent.x > most.x || extent.y > most.y || extent.z > most.z;
}

// A launch beyond a limit would fail too, but without saying which limit.
inline void require_launchable(const Shape& shape, const cudaFuncAttributes& kernel) {
  const std::string given = "--threads " + to_text(shape.threads);
  const Extent threads =
      limit(cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ);
  if (exceeds(shape.threads, threads)) {
    throw Failure(given + " is beyond this GPU's " + to_text(threads) + ". Use a smaller block.");
  }
  if (shape.threads.x * shape.threads.y * shape.threads.z > kernel.maxThreadsPerBlock) {
    throw Failure(given + " is more than the " + std::to_string(kernel.maxThreadsPerBlock) +
                  " threads that this GPU allows a kernel with " + std::to_string(kernel.numRegs) +
                  " registers a thread. Use a smaller block.");
  }
  const Extent blocks =
      limit(cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ);
  if (exceeds(shape.blocks, blocks)) {
    throw Failure(given + " needs " + to_text(shape.blocks) + " blocks, beyond this GPU's " +
                  to_text(blocks) + ". Use a larger block.");
  }
}

template <class Kernel>
std::function<void()> launcher(void (*entry)(Kernel, Extent), const Kernel& kernel,
                               const Shape& shape, std::size_t shared_bytes) {
  cudaFuncAttributes attributes;
  CHECKED(cudaFuncGetAttributes(&attributes, entry));
  require_launchable(shape, attributes);
  const cudaLaunchConfig_t config = launch_config(shape, shared_bytes);
  return [=] { CHECKED(cudaLaunchKernelEx(&config, entry, kernel, shape.work)); };
}

// Returns what runs the kernel once over the whole grid.
template <class Kernel>
std::function<void()> prepare(const Kernel& kernel, const Shape& shape) {
  return launcher(run_threads<Kernel>, kernel, shape, 0);
}

// At most 12 indices for each of 1,024 columns: just the 48 KiB that every GPU gives a block.
template <class Grid>
std::function<void()> prepare(const Shared<Grid>& kernel, const Shape& shape) {
  const std::size_t bytes = sizeof(int) * Stencil::neighbours * shape.threads.x * shape.threads.y;
  return launcher(run_sharing_threads<Shared<Grid>>, kernel, shape, bytes);
}

}  // namespace device
