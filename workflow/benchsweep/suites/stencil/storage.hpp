// The fields on the device: made, filled with their inputs, and read back in logical order.
#pragma once

#include <cstdint>
#include <vector>

#include "layout.hpp"

#ifdef __CUDACC__
#include "cuda.hpp"
#else
#include "cpu.hpp"
#endif

// A number in [0, 1) that depends only on the input and on the cell's logical position, so that
// every grid and device starts from the same values. The mixing is MurmurHash3's last step.
KERNEL_CODE double noise(std::uint32_t input, std::uint32_t position) {
  std::uint32_t bits = position + (input + 1) * 0x9E3779B9u;
  bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
  return (bits ^ bits >> 16) / 4294967296.0;
}

struct FillInput {
  Real* field;
  int input;
  const int* index_of;
  int level_cells, level_stride;

  KERNEL_CODE void operator()(int position) const {
    const int z = position / level_cells;
    field[z * level_stride + index_of[position % level_cells]] =
        Real(Stencil::initial(input, z, noise(input, position)));
  }
};

struct Clear {
  Real* field;

  KERNEL_CODE void operator()(int index) const { field[index] = 0; }
};

// Owns all device memory. Kernels hold plain pointers into it.
class Storage {
 public:
  const Layout layout;
  Fields fields;

  explicit Storage(const Options& options) : layout(make_layout(options)) {
    fields.levels = options.size.z;
    fields.level_stride = layout.level_stride;
    const int* index_of = upload(layout.index_of);
    const int level_cells = int(layout.index_of.size());
    for (int input = 0; input < Stencil::inputs; ++input) {
      Real* field = new_field();
      device::for_each_index(level_cells * fields.levels,
                             FillInput{field, input, index_of, level_cells, layout.level_stride});
      fields.in[input] = field;
    }
    for (Real*& field : fields.out) field = new_field();
  }

  Real* new_field() {
    Real* field = allocate<Real>(stored_cells());
    device::for_each_index(stored_cells(), Clear{field});
    return field;
  }

  const int* upload(const std::vector<int>& values) {
    if (values.empty()) return nullptr;
    int* copy = allocate<int>(values.size());
    device::transfer(copy, values.data(), values.size() * sizeof(int));
    return copy;
  }

  std::vector<Real> download(const Real* field) const {
    std::vector<Real> level(layout.level_stride), logical;
    logical.reserve(layout.index_of.size() * fields.levels);
    for (int z = 0; z < fields.levels; ++z) {
      device::transfer(level.data(), field + z * level.size(), level.size() * sizeof(Real));
      for (const int index : layout.index_of) logical.push_back(level[index]);
    }
    return logical;
  }

 private:
  std::vector<device::Memory> owned;

  int stored_cells() const { return layout.level_stride * fields.levels; }

  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(owned.emplace_back(device::allocate(count * sizeof(T))).get());
  }
};
