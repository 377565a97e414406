// What the program leaves behind: a gridbench log, and the answer as .npy files.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

#include "options.hpp"
#include "variants.hpp"

// A reader of the log cuts the stencil, the variant and the storage options from this.
inline std::string benchmark_name(const Options& options) {
  return std::string(QUOTE(STENCIL)) + (options.unstructured ? "-unstr-" : "-regular-") +
         variant_names[int(options.variant)] + (options.comp ? "-comp" : "") +
         (options.no_chase ? "-no-chase" : "") + (options.z_curves ? "-z-curves" : "");
}

inline void print_header(int argc, char** argv, int runs) {
  for (int i = 0; i < argc; ++i) std::printf("%s%c", argv[i], i + 1 < argc ? ' ' : '\n');
  std::printf("%-56s, Precision, Domain size,,, Blocks     ,,, Threads    ,,, %s\n", "Benchmark",
              "Kernel-only execution time");
  std::printf("%-56s,          ,   X,   Y,   Z,   X,   Y,   Z,   X,   Y,   Z", "");
  std::printf(",    Average,     Median,    Minimum,    Maximum");
  for (int run = 1; run <= runs; ++run) std::printf(", Run %2d    ", run);
  std::printf("\n");
}

inline void print_row(const std::string& name, Extent size, const Shape& shape,
                      const std::vector<double>& times) {
  std::printf("%-56s, %9s", name.c_str(), QUOTE(PRECISION));
  for (const Extent extent : {size, shape.blocks, shape.threads}) {
    std::printf(",%4d,%4d,%4d", extent.x, extent.y, extent.z);
  }
  std::vector<double> sorted = times;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t count = sorted.size();
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / count;
  const double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  std::printf(", %10.1f, %10.1f, %10.0f, %10.0f", mean, median, sorted.front(), sorted.back());
  for (const double time : times) std::printf(", %10.0f", time);
  std::printf("\n");
}

// Version 1.0 of NumPy's format, whose data must start at a multiple of 64 bytes.
inline void write_npy(const std::string& path, Extent size, const std::vector<Real>& values) {
  constexpr int data_start = 128, preamble = 10;
  std::string header = std::string("\x93NUMPY\1\0", 8) + char(data_start - preamble) + '\0';
  header += "{'descr': '" + std::string(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ">f" : "<f") +
            std::to_string(sizeof(Real)) + "', 'fortran_order': False, 'shape': (" +
            std::to_string(size.z) + ", " + std::to_string(size.y) + ", " + std::to_string(size.x) +
            ")}";
  header.resize(data_start - 1, ' ');
  header += '\n';
  std::FILE* file = std::fopen(path.c_str(), "wb");
  const bool written =
      file && std::fwrite(header.data(), 1, header.size(), file) == header.size() &&
      std::fwrite(values.data(), sizeof(Real), values.size(), file) == values.size() &&
      std::fclose(file) == 0;
  if (!written) throw Failure("cannot write " + path + ": " + std::strerror(errno) + ".");
}
