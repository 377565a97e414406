// The command line, and the combinations that it refuses.
#pragma once

#include <charconv>
#include <string>

#include "grids.hpp"
#include "stencils.hpp"

constexpr const char* usage = "Times the stencil " QUOTE(STENCIL) " in " QUOTE(
    PRECISION) R"( precision, and prints a gridbench log in ns.

  --variant NAME       naive (default), idxvar, idxvar-kloop, idxvar-kloop-sliced or idxvar-shared
  --size XxYxZ         cells, the halo included (default 128x128x16)
  --threads XxYxZ      the CUDA block, or the tile on a CPU (default 128x2x1)
  --unstructured BOOL  look neighbours up in a table (true or false; all are false by default)
  --z-curves BOOL      store a level's cells in Morton order
  --no-chase BOOL      keep neighbours of neighbours in the table too
  --comp BOOL          let cells with the same offsets share an entry of the table
  --runs N             timed runs, after one that is not timed (default 20)
  --copy BOOL          time a plain copy of one field after each run, as a second row
  --out FOLDER         write the answer there as .npy, unless BENCHSWEEP_ANSWER is 0
)";

enum class Variant { naive, idxvar, kloop, kloop_sliced, shared };

constexpr const char* variant_names[] = {"naive", "idxvar", "idxvar-kloop", "idxvar-kloop-sliced",
                                         "idxvar-shared"};

struct Options {
  Variant variant = Variant::naive;
  Extent size{128, 128, 16};
  Extent threads{128, 2, 1};
  bool unstructured = false, z_curves = false, no_chase = false, comp = false;
  int runs = 20;
  bool copy = false;
  std::string out;

  Extent inner() const {
    return {size.x - 2 * Stencil::halo.x, size.y - 2 * Stencil::halo.y,
            size.z - 2 * Stencil::halo.z};
  }
};

struct Argument {
  std::string name, value;

  Failure is_not(const std::string& expected) const {
    return Failure(name + " takes " + expected + ", not '" + value + "'.");
  }

  bool boolean() const {
    if (value != "true" && value != "false") throw is_not("true or false");
    return value == "true";
  }

  // The bound keeps sums of two such numbers, and products of three in 64 bits, from overflowing.
  int count(const std::string& digits) const {
    int number = 0;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, number).ptr != end || number < 1 || number > 1000000) {
      throw is_not("whole numbers from 1 to 1000000");
    }
    return number;
  }

  Extent extent() const {
    const std::size_t first = value.find('x'), last = value.rfind('x');
    if (first == last) throw is_not("three numbers such as 64x4x1");
    return {count(value.substr(0, first)), count(value.substr(first + 1, last - first - 1)),
            count(value.substr(last + 1))};
  }

  Variant variant() const {
    std::string known;
    for (std::size_t i = 0; i < std::size(variant_names); ++i) {
      if (value == variant_names[i]) return Variant(i);
      known += (i ? ", " : "one of ") + std::string(variant_names[i]);
    }
    throw is_not(known);
  }
};

// Running these would print one measurement under two names.
inline void refuse_meaningless(const Options& options) {
  if (!options.unstructured && (options.z_curves || options.no_chase || options.comp)) {
    throw Failure("--z-curves, --no-chase and --comp need --unstructured true.");
  }
  if (options.no_chase && Stencil::neighbours <= direct_neighbours) {
    throw Failure(QUOTE(STENCIL) " reads no neighbour of a neighbour. Use --no-chase false.");
  }
  if (options.variant == Variant::kloop && options.threads.z != 1) {
    throw Failure("in idxvar-kloop one thread does all levels. Use --threads with 1 in z.");
  }
}

inline Options parse_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; i += 2) {
    const Argument given{argv[i], i + 1 < argc ? argv[i + 1] : ""};
    if (given.name == "--variant") options.variant = given.variant();
    else if (given.name == "--size") options.size = given.extent();
    else if (given.name == "--threads") options.threads = given.extent();
    else if (given.name == "--unstructured") options.unstructured = given.boolean();
    else if (given.name == "--z-curves") options.z_curves = given.boolean();
    else if (given.name == "--no-chase") options.no_chase = given.boolean();
    else if (given.name == "--comp") options.comp = given.boolean();
    else if (given.name == "--runs") options.runs = given.count(given.value);
    else if (given.name == "--copy") options.copy = given.boolean();
    else if (given.name == "--out") options.out = given.value;
    else throw Failure("'" + given.name + "' is not an option. --help lists them.");
    if (given.value.empty()) throw given.is_not("a value");
  }
  refuse_meaningless(options);
  const Extent inner = options.inner();
  if (inner.x < 1 || inner.y < 1 || inner.z < 1) {
    throw Failure("--size " + to_text(options.size) + " is all halo, which is " +
                  to_text(Stencil::halo) + " on each side. Use a larger size.");
  }
  return options;
}
