// A Google Benchmark program: a loop that a compiler can vectorise, and two that it cannot.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <list>
#include <numeric>
#include <vector>

template <typename Container>
void Sum(benchmark::State& state) {
  Container numbers(state.range(0), 1);
  for (auto _ : state) {
    benchmark::DoNotOptimize(numbers);
    int sum = std::accumulate(numbers.begin(), numbers.end(), 0);
    benchmark::DoNotOptimize(sum);
  }
}
BENCHMARK(Sum<std::vector<int>>)->Name("SumVector")->ArgName("size")->Arg(256)->Arg(16384);
BENCHMARK(Sum<std::list<int>>)->Name("SumList")->ArgName("size")->Arg(256)->Arg(16384);

void Search(benchmark::State& state) {
  std::vector<int> numbers(state.range(0));
  std::iota(numbers.begin(), numbers.end(), 0);
  unsigned random = 1;
  for (auto _ : state) {
    random = random * 1664525 + 1013904223;
    auto place = std::lower_bound(numbers.begin(), numbers.end(), (random >> 8) % numbers.size());
    benchmark::DoNotOptimize(place);
  }
}
BENCHMARK(Search)->ArgName("size")->Arg(256)->Arg(16384);

BENCHMARK_MAIN();
