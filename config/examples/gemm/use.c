/* Uses the exported selector, and sets it against the default on sizes that were never measured. */
#include <stdio.h>

#include "gemm.h"
#include "pick.h"

#define DEFAULT 4, 1, 96, 64, 192, 1, 1

static void by_default(int n, const float *a, const float *b, float *c) {
    tiled(n, a, b, c, DEFAULT);
}

#define DEFINE(index, variant, ...)                                               \
    static void kernel_##index(int n, const float *a, const float *b, float *c) { \
        if (strcmp(variant, "plain") == 0) plain_product(n, a, b, c);             \
        else tiled(n, a, b, c, __VA_ARGS__);                                      \
    }
#define LIST(index, ...) kernel_##index,

PICK_CANDIDATES(DEFINE)
static kernel *const kernels[] = {PICK_CANDIDATES(LIST)};

static void tuned(int n, const float *a, const float *b, float *c) {
    int index = pick_index(n);
    (index < 0 ? by_default : kernels[index])(n, a, b, c);
}

int main(void) {
    int sizes[] = {30, 45, 80, 110, 200, 300, 500};
    puts("   n  kernel  default GFLOP/s  tuned GFLOP/s  speedup");
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        int n = sizes[s];
        float *a = random_matrix(n), *b = random_matrix(n);
        float *expected = random_matrix(n), *c = random_matrix(n);
        double old = 1e9, new = 1e9, work = 2e-9 * n * n * n;
        for (int turn = 0; turn < 15; turn++) {
            double first = seconds_of(by_default, n, a, b, expected);
            double second = seconds_of(tuned, n, a, b, c);
            old = first < old ? first : old;
            new = second < new ? second : new;
        }
        for (int i = 0; i < n * n; i++)
            if (!(c[i] - expected[i] < 1e-3f && expected[i] - c[i] < 1e-3f)) {
                printf("%4d  the products differ\n", n);
                return 1;
            }
        printf("%4d  %6d  %15.1f  %13.1f  %7.2f\n", n, pick_index(n), work / old, work / new,
               old / new);
        free(a), free(b), free(c), free(expected);
    }
    return 0;
}
