// Where each cell of a level is stored, and the neighbour table that follows from it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "options.hpp"

struct Layout {
  std::vector<int> index_of;  // For each cell of a level, row by row: its index in storage.
  int level_stride;
};

// Inner rows of a regular grid, and levels of any grid, start at a multiple of this many cells.
constexpr int alignment = 128 / sizeof(Real);

constexpr int align(int cells) { return divide_up(cells, alignment) * alignment; }

// An odd multiple, since at a power of two a column's cells would all fall in one cache set.
constexpr int level_stride_for(int cells) { return align(cells) | alignment; }

// Indices have 32 bits, as a GPU computes those fastest. The bound allows for all padding.
inline void require_indexable(Extent size) {
  const std::int64_t level = std::int64_t(align(size.x)) * size.y + 3 * alignment;
  if (level * std::max(size.z, all_neighbours) > 2'000'000'000) {
    throw Failure("--size " + to_text(size) + " is beyond 32-bit indices. Use a smaller size.");
  }
}

inline RegularGrid regular_grid(Extent size) {
  const int row_stride = align(size.x);
  return {Stencil::halo.y * row_stride + align(Stencil::halo.x), row_stride};
}

inline Layout regular_layout(Extent size) {
  const RegularGrid grid = regular_grid(size);
  std::vector<int> index_of;
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      index_of.push_back(int(grid.cell(x - Stencil::halo.x, y - Stencil::halo.y)));
    }
  }
  return {index_of, level_stride_for(index_of.back() + 1)};
}

inline std::uint64_t morton_code(std::uint64_t x, std::uint64_t y) {
  std::uint64_t code = 0;
  for (int bit = 0; (x | y) >> bit; ++bit) {
    code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
  }
  return code;
}

// The inner cells come first, so that no thread needs coordinates to tell them from the halo.
inline Layout unstructured_layout(const Options& options) {
  const Extent size = options.size, inner = options.inner();
  constexpr std::uint64_t halo_rank = std::uint64_t(1) << 63;
  std::vector<std::pair<std::uint64_t, int>> ranked;
  for (int cell = 0; cell < size.x * size.y; ++cell) {
    const int x = cell % size.x - Stencil::halo.x, y = cell / size.x - Stencil::halo.y;
    if (x < 0 || x >= inner.x || y < 0 || y >= inner.y) ranked.emplace_back(halo_rank, cell);
    else ranked.emplace_back(options.z_curves ? morton_code(x, y) : 0, cell);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<int> index_of(ranked.size());
  for (std::size_t index = 0; index < ranked.size(); ++index) {
    index_of[ranked[index].second] = int(index);
  }
  return {index_of, level_stride_for(size.x * size.y)};
}

inline Layout make_layout(const Options& options) {
  require_indexable(options.size);
  return options.unstructured ? unstructured_layout(options) : regular_layout(options.size);
}

// The members of an UnstructuredGrid, on the host.
struct NeighbourTable {
  std::vector<int> offsets, entry_of;
  int entries;
};

inline NeighbourTable make_table(const Options& options, const Layout& layout) {
  using Entry = std::array<int, all_neighbours>;
  const Extent size = options.size;
  const int slots = options.no_chase ? all_neighbours : direct_neighbours;

  // A neighbour beyond the edge keeps the offset 0. No stencil asks for one.
  std::vector<Entry> entries(layout.index_of.size());
  for (int cell = 0; cell < size.x * size.y; ++cell) {
    const int index = layout.index_of[cell];
    for (int slot = 0; slot < slots; ++slot) {
      const int x = cell % size.x + neighbour(slot).x, y = cell / size.x + neighbour(slot).y;
      if (x < 0 || x >= size.x || y < 0 || y >= size.y) continue;
      entries[index][slot] = layout.index_of[y * size.x + x] - index;
    }
  }

  NeighbourTable table;
  if (options.comp) {
    std::map<Entry, int> numbers;
    for (const Entry& entry : entries) {
      table.entry_of.push_back(numbers.try_emplace(entry, int(numbers.size())).first->second);
    }
    entries.resize(numbers.size());
    for (const auto& [entry, number] : numbers) entries[number] = entry;
  }
  table.entries = int(entries.size());
  for (int slot = 0; slot < slots; ++slot) {
    for (const Entry& entry : entries) table.offsets.push_back(entry[slot]);
  }
  return table;
}
