/* Times one configuration, which the build chooses with -D. Usage: bench N ANSWER.npy */
#include <stdio.h>

#include "gemm.h"

static void product(int n, const float *a, const float *b, float *c) {
    KERNEL(n, a, b, c, MR, NV, MC, KC, NC, UNROLL, PACK);
}

/* A .npy file is ten bytes, a header padded to end at byte 128, and the data. */
static int write_answer(const char *path, const float *c, int n) {
    char header[118];
    snprintf(header, sizeof header, "{'descr':'<f4','fortran_order':False,'shape':(%d,%d)}", n, n);
    FILE *file = fopen(path, "wb");
    if (!file) return 1;
    fwrite("\x93NUMPY\1\0\x76\0", 1, 10, file);
    fprintf(file, "%-117s\n", header);
    fwrite(c, sizeof(float), (size_t)n * n, file);
    return fclose(file);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int n = atoi(argv[1]);
    float *a = random_matrix(n), *b = random_matrix(n), *c = random_matrix(n);
    product(n, a, b, c);
    for (int iteration = 0; iteration < 9; iteration++)
        printf("product %.6g s\n", seconds_of(product, n, a, b, c));
    return write_answer(argv[2], c, n);
}
