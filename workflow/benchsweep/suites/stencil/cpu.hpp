// The CPU as a device: OpenMP threads share out the tiles, and each row of a tile is a SIMD loop.
#pragma once

#include <sys/mman.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "variants.hpp"

namespace device {

using Memory = std::shared_ptr<void>;

inline Memory allocate(std::size_t bytes) {
  // Arrays that all began on a page boundary would compete for the same cache sets.
  constexpr std::size_t huge_page = 2 << 20, stagger = 4096 + 5 * 64;
  static std::size_t allocations = 0;
  const std::size_t shift = allocations++ * stagger;
  void* start = nullptr;
  if (posix_memalign(&start, huge_page, shift + bytes) != 0) {
    throw Failure("no memory for " + std::to_string(bytes) + " more bytes. Use a smaller --size.");
  }
#ifdef MADV_HUGEPAGE
  madvise(start, shift + bytes, MADV_HUGEPAGE);  // Only advice: a refusal costs a little speed.
#endif
  return Memory(Memory(start, std::free), static_cast<char*>(start) + shift);
}

inline void transfer(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

inline double nanoseconds(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

template <class Body>
void for_each_index(int count, Body body) {
#pragma omp parallel for simd schedule(static) firstprivate(body)
  for (int i = 0; i < count; ++i) body(i);
}

struct Tile {
  Extent first, end;

  Tile(const Shape& shape, int x, int y, int z)
      : first{x * shape.threads.x, y * shape.threads.y, z * shape.threads.z},
        end{smaller(first.x + shape.threads.x, shape.work.x),
            smaller(first.y + shape.threads.y, shape.work.y),
            smaller(first.z + shape.threads.z, shape.work.z)} {}
};

// Kernels come by value: the compiler then knows that writing a field does not change them.
// Inlined, the loops over the tiles would take registers that a row needs for its pointers.
template <class Kernel>
[[gnu::noinline]] void run_tile(const Kernel kernel, const Tile tile, std::vector<int>&) {
  for (int z = tile.first.z; z < tile.end.z; ++z) {
    for (int y = tile.first.y; y < tile.end.y; ++y) {
#pragma omp simd
      for (Index x = tile.first.x; x < tile.end.x; ++x) kernel(x, y, z);
    }
  }
}

template <class Grid>
[[gnu::noinline]] void run_tile(const Shared<Grid> kernel, const Tile tile,
                                std::vector<int>& shared) {
  const int width = tile.end.x - tile.first.x, columns = width * (tile.end.y - tile.first.y);
  shared.resize(Stencil::neighbours * columns);
  for (int y = tile.first.y; y < tile.end.y; ++y) {
    int* row = shared.data() + (y - tile.first.y) * width;
#pragma omp simd
    for (Index i = 0; i < width; ++i) kernel.share(tile.first.x + i, y, row + i, columns);
  }
  for (int z = tile.first.z; z < tile.end.z; ++z) {
    for (int y = tile.first.y; y < tile.end.y; ++y) {
      const int* row = shared.data() + (y - tile.first.y) * width;
#pragma omp simd
      for (Index i = 0; i < width; ++i) kernel(tile.first.x + i, y, z, row + i, columns);
    }
  }
}

// Returns what runs the kernel once over the whole grid.
template <class Kernel>
std::function<void()> prepare(const Kernel& kernel, const Shape& shape) {
  return [kernel, shape] {
#pragma omp parallel
    {
      std::vector<int> shared;
#pragma omp for collapse(3) schedule(static) nowait
      for (int z = 0; z < shape.blocks.z; ++z) {
        for (int y = 0; y < shape.blocks.y; ++y) {
          for (int x = 0; x < shape.blocks.x; ++x) run_tile(kernel, Tile(shape, x, y, z), shared);
        }
      }
    }
  };
}

}  // namespace device
