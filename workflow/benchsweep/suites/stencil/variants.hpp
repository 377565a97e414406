// What one thread does in each variant. They differ only in when neighbours are looked up.
// A thread is a CUDA thread, or one pass of the loops over a tile on a CPU.
#pragma once

#include <utility>

#include "grids.hpp"
#include "stencils.hpp"

struct Fields {
  const Real* in[Stencil::inputs];
  Real* out[Stencil::outputs];
  int levels;
  int level_stride;

  // `inner_z` counts from the first level that is computed.
  template <class Column>
  KERNEL_CODE void compute(const Column& column, int inner_z) const {
    constexpr int halo = Stencil::halo.z;
    Stencil::apply(Cell<Column>{column, inner_z + halo, levels, level_stride}, in, out);
  }
};

// A column that asks the grid at every use. Compilers would merge the repeated reads of a table and
// turn this into a HeldColumn, so each use first adds a zero that is known only at run time.
template <class Grid>
struct AskingColumn {
  const Grid& grid;
  Index cell;
  mutable Index same_cell = cell;

  template <int X, int Y>
  KERNEL_CODE Index index() const {
    if (X == 0 && Y == 0) return cell;
    same_cell += grid.zero;
    return grid.template find<X, Y>(same_cell);
  }
};

// A column that keeps its neighbours' indices in variables. The pack expansions make every
// subscript a constant, which is what lets the array live in registers.
template <class Slots>
struct HeldColumnOf;

template <int... Slot>
struct HeldColumnOf<std::integer_sequence<int, Slot...>> {
  Index cell;
  Index neighbours[sizeof...(Slot)];

  template <class Grid>
  static KERNEL_CODE HeldColumnOf look_up(const Grid& grid, Index cell) {
    return {cell, {grid.template find<neighbour(Slot).x, neighbour(Slot).y>(cell)...}};
  }

  static KERNEL_CODE HeldColumnOf read(Index cell, const int* first, int stride) {
    return {cell, {first[Slot * stride]...}};
  }

  KERNEL_CODE void write(int* first, int stride) const {
    ((first[Slot * stride] = int(neighbours[Slot])), ...);
  }

  template <int X, int Y>
  KERNEL_CODE Index index() const {
    if constexpr (X == 0 && Y == 0) {
      return cell;
    } else {
      constexpr int slot = slot_of(X, Y);
      static_assert(slot < Stencil::neighbours, "the stencil reads more neighbours than it states");
      return neighbours[slot];
    }
  }
};

using HeldColumn = HeldColumnOf<std::make_integer_sequence<int, Stencil::neighbours>>;

template <class Grid>
struct Naive {
  Grid grid;
  Fields fields;

  KERNEL_CODE void operator()(Index x, Index y, int z) const {
    fields.compute(AskingColumn<Grid>{grid, grid.cell(x, y)}, z);
  }
};

template <class Grid>
struct IdxVar {
  Grid grid;
  Fields fields;

  KERNEL_CODE void operator()(Index x, Index y, int z) const {
    fields.compute(HeldColumn::look_up(grid, grid.cell(x, y)), z);
  }
};

// Both idxvar-kloop, whose one slice is the whole column, and idxvar-kloop-sliced.
template <class Grid>
struct KLoop {
  Grid grid;
  Fields fields;
  int slice_levels;
  int inner_levels;

  KERNEL_CODE void operator()(Index x, Index y, int slice) const {
    const HeldColumn column = HeldColumn::look_up(grid, grid.cell(x, y));
    const int first = slice * slice_levels, end = smaller(first + slice_levels, inner_levels);
    for (int z = first; z < end; ++z) fields.compute(column, z);
  }
};

// A block first `share`s each of its columns, and only then computes. The block's array is indexed
// by slot, then column, so that adjacent threads touch adjacent words: `mine` points at the
// thread's column in slot 0, and `columns` is their number.
template <class Grid>
struct Shared {
  Grid grid;
  Fields fields;

  KERNEL_CODE void share(Index x, Index y, int* mine, int columns) const {
    HeldColumn::look_up(grid, grid.cell(x, y)).write(mine, columns);
  }

  KERNEL_CODE void operator()(Index x, Index y, int z, const int* mine, int columns) const {
    fields.compute(HeldColumn::read(grid.cell(x, y), mine, columns), z);
  }
};

// `work` threads are needed along each axis, in `blocks` blocks of `threads` each.
struct Shape {
  Extent work, threads, blocks;

  Shape(Extent work, Extent threads)
      : work(work),
        threads(threads),
        blocks{divide_up(work.x, threads.x), divide_up(work.y, threads.y),
               divide_up(work.z, threads.z)} {}
};
