// Prints as JSON what no answer can show: a storage's order and table, and how many neighbours
// each variant looks up. It takes the stencil program's options.

#include <cstdio>

#include "dispatch.hpp"

int lookups = 0;

struct CountingGrid : RegularGrid {
  template <int X, int Y>
  Index find(Index cell) const {
    ++lookups;
    return RegularGrid::find<X, Y>(cell);
  }
};

int main(int argc, char** argv) {
  const Options options = parse_options(argc, argv);
  const Storage storage(options);
  NeighbourTable table = {};
  if (options.unstructured) {
    table = make_table(options, storage.layout);
  } else {
    choose_variant(options, CountingGrid{regular_grid(options.size)}, storage.fields)();
  }
  std::printf(R"({"lookups": %d, "entries": %d, "offsets": %zu, "index_of": )", lookups,
              table.entries, table.offsets.size());
  char separator = '[';
  for (const int index : storage.layout.index_of) {
    std::printf("%c%d", separator, index);
    separator = ',';
  }
  std::puts("]}");
}
