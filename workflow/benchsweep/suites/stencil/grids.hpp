// How a kernel finds a cell's neighbours within a level: by arithmetic, or in a table.
#pragma once

#include "base.hpp"

struct Offset {
  int x, y;
};

constexpr int direct_neighbours = 4, all_neighbours = 12;

// Ordered so that what a stencil reads, and what a table holds, is always the first few.
KERNEL_CODE constexpr Offset neighbour(int slot) {
  constexpr Offset offsets[all_neighbours] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                              {2, 0}, {0, 2},  {-2, 0},  {0, -2},
                                              {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
  return offsets[slot];
}

// Only for constant expressions, where an offset that is not listed fails to compile.
KERNEL_CODE constexpr int slot_of(int x, int y) {
  int slot = 0;
  while (neighbour(slot).x != x || neighbour(slot).y != y) ++slot;
  return slot;
}

// In both grids, `cell` gives the index of the cell that thread x, y computes, and `find` that of
// a neighbour. `zero` is for the AskingColumn of variants.hpp.
struct RegularGrid {
  Index first_inner;
  Index row_stride;
  static constexpr Index zero = 0;

  KERNEL_CODE Index cell(Index x, Index y) const { return first_inner + y * row_stride + x; }

  template <int X, int Y>
  KERNEL_CODE Index find(Index cell) const {
    return cell + Y * row_stride + X;
  }
};

template <bool NoChase, bool Compressed>
struct UnstructuredGrid {
  const int* offsets;   // Indexed by slot, then entry: from a cell's index to its neighbour's.
  const int* entry_of;  // Indexed by cell. Uncompressed, each cell is its own entry.
  Index entries;
  Index inner_width;
  Index zero = 0;

  // The inner cells are stored first, and threads take them in that order.
  KERNEL_CODE Index cell(Index x, Index y) const { return y * inner_width + x; }

  template <int X, int Y>
  KERNEL_CODE Index find(Index cell) const {
    if constexpr (X == 0 && Y == 0) {
      return cell;
    } else if constexpr (NoChase || slot_of(X, Y) < direct_neighbours) {
      constexpr int slot = slot_of(X, Y);
      const Index entry = Compressed ? load(entry_of + cell) : cell;
      return cell + load(offsets + (slot * entries + entry));
    } else {
      constexpr int step_x = (X > 0) - (X < 0), step_y = X == 0 ? Y / 2 : 0;
      return find<X - step_x, Y - step_y>(find<step_x, step_y>(cell));
    }
  }
};
