// Times one stencil on one grid in one variant. docs/stencil.md is the manual, and has
// the commands that build this file for a CPU and for a GPU.

#include <cmath>
#include <cstdlib>
#include <new>

#include "dispatch.hpp"
#include "output.hpp"

// The yardstick for bandwidth: one flat loop that reads and writes each cell once.
struct Copy {
  const Real* from;
  Real* to;

  KERNEL_CODE void operator()(int index) const { to[index] = load(from + index); }
};

Run plain_copy(Extent size, Storage& storage) {
  const Copy copy{storage.fields.in[0], storage.new_field()};
  return [=] { device::for_each_index(size.x * size.y * size.z, copy); };
}

// The runs take turns, so that the machine's drift hits all alike. Times are whole nanoseconds.
std::vector<std::vector<double>> time_in_turns(const std::vector<Run>& runs, int rounds) {
  for (const Run& run : runs) device::nanoseconds(run);
  std::vector<std::vector<double>> times(runs.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      times[i].push_back(std::round(device::nanoseconds(runs[i])));
    }
  }
  return times;
}

void write_answer(const Options& options, const Storage& storage) {
  const char* wanted = std::getenv("BENCHSWEEP_ANSWER");
  if (options.out.empty() || (wanted && std::string(wanted) == "0")) return;
  for (int i = 0; i < Stencil::outputs; ++i) {
    write_npy(options.out + "/" + Stencil::output_names[i] + ".npy", options.size,
              storage.download(storage.fields.out[i]));
  }
}

void benchmark(int argc, char** argv) {
  const Options options = parse_options(argc, argv);
  Storage storage(options);
  std::vector<Run> runs = {choose_kernel(options, storage)};
  if (options.copy) runs.push_back(plain_copy(options.size, storage));
  const auto times = time_in_turns(runs, options.runs);
  write_answer(options, storage);
  print_header(argc, argv, options.runs);
  print_row(benchmark_name(options), options.size, shape_of(options), times[0]);
  if (options.copy) print_row("copy", options.size, shape_of(options), times[1]);
}

int main(int argc, char** argv) {
  if (argc == 2 && std::string(argv[1]) == "--help") {
    std::fputs(usage, stdout);
    return EXIT_SUCCESS;
  }
  try {
    benchmark(argc, argv);
    return EXIT_SUCCESS;
  } catch (const Failure& failure) {
    std::fprintf(stderr, "stencil: %s\n", failure.what());
  } catch (const std::bad_alloc&) {
    std::fputs("stencil: out of memory. Use a smaller --size.\n", stderr);
  }
  return EXIT_FAILURE;
}
