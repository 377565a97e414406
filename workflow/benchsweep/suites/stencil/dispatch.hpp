// From the options, which are known at run time, to one of the compiled kernels.
#pragma once

#include <functional>

#include "storage.hpp"

using Run = std::function<void()>;

constexpr int slice_levels = 8;

inline int levels_per_thread(const Options& options) {
  if (options.variant == Variant::kloop) return options.inner().z;
  return options.variant == Variant::kloop_sliced ? slice_levels : 1;
}

inline Shape shape_of(const Options& options) {
  const Extent inner = options.inner();
  return Shape({inner.x, inner.y, divide_up(inner.z, levels_per_thread(options))}, options.threads);
}

template <class Grid>
Run choose_variant(const Options& options, const Grid& grid, const Fields& fields) {
  const Shape shape = shape_of(options);
  switch (options.variant) {
    case Variant::naive:
      return device::prepare(Naive<Grid>{grid, fields}, shape);
    case Variant::idxvar:
      return device::prepare(IdxVar<Grid>{grid, fields}, shape);
    case Variant::shared:
      return device::prepare(Shared<Grid>{grid, fields}, shape);
    default:
      return device::prepare(
          KLoop<Grid>{grid, fields, levels_per_thread(options), options.inner().z}, shape);
  }
}

template <bool NoChase, bool Compressed>
Run on_unstructured_grid(const Options& options, Storage& storage) {
  const NeighbourTable table = make_table(options, storage.layout);
  const UnstructuredGrid<NoChase, Compressed> grid{storage.upload(table.offsets),
                                                   storage.upload(table.entry_of), table.entries,
                                                   options.inner().x};
  return choose_variant(options, grid, storage.fields);
}

// A template, so that `if constexpr` leaves out the kernels that this stencil cannot use.
template <bool Chases = (Stencil::neighbours > direct_neighbours)>
Run choose_kernel(const Options& options, Storage& storage) {
  if (!options.unstructured) {
    return choose_variant(options, regular_grid(options.size), storage.fields);
  }
  if constexpr (Chases) {
    if (options.no_chase) {
      return options.comp ? on_unstructured_grid<true, true>(options, storage)
                          : on_unstructured_grid<true, false>(options, storage);
    }
  }
  return options.comp ? on_unstructured_grid<false, true>(options, storage)
                      : on_unstructured_grid<false, false>(options, storage);
}
