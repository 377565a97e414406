/* C = A·B for square, row-major matrices of floats, and a way to time it. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Inlined where it is called with constants, so each call is a kernel of its own. */
#define TEMPLATE static inline __attribute__((always_inline))

enum { LANES = 8, MAX_MR = 8, MAX_NV = 4, MAX_MC = 384, MAX_KC = 512, MAX_NC = 1536 };

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));
typedef void kernel(int n, const float *a, const float *b, float *c);

static float packed_a[MAX_MC * MAX_KC];
static vector packed_b[MAX_KC * MAX_NC / LANES];

TEMPLATE int least(int a, int b) { return a < b ? a : b; }

/* It takes the tile values only to be called like `tiled`. */
#define plain(n, a, b, c, ...) plain_product(n, a, b, c)

TEMPLATE void plain_product(int n, const float *a, const float *b, float *c) {
    memset(c, 0, sizeof(float) * n * n);
    for (int i = 0; i < n; i++)
        for (int p = 0; p < n; p++)
            for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + p] * b[p * n + j];
}

/* Adds to a tile of C, of which only `rows` by `columns` may exist. */
TEMPLATE void tile(int depth, const float *a, int a_stride, const vector *b, float *c, int c_stride,
                   int rows, int columns, int mr, int nv, int unroll) {
    vector sums[MAX_MR][MAX_NV];
    const float *row[MAX_MR];
    for (int i = 0; i < mr; i++) {
        row[i] = a + least(i, rows - 1) * a_stride;
        for (int v = 0; v < nv; v++) sums[i][v] = (vector){0};
    }
    int p = 0;
    for (; p + unroll <= depth; p += unroll)
        for (int q = 0; q < unroll; q++)
            for (int i = 0; i < mr; i++)
                for (int v = 0; v < nv; v++) sums[i][v] += row[i][p + q] * b[(p + q) * nv + v];
    for (; p < depth; p++)
        for (int i = 0; i < mr; i++)
            for (int v = 0; v < nv; v++) sums[i][v] += row[i][p] * b[p * nv + v];
    float result[MAX_MR][MAX_NV * LANES];
    for (int i = 0; i < mr; i++)
        for (int v = 0; v < nv; v++) memcpy(&result[i][v * LANES], &sums[i][v], sizeof(vector));
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) c[i * c_stride + j] += result[i][j];
}

TEMPLATE void tiled(int n, const float *a, const float *b, float *c, int mr, int nv, int mc, int kc,
                    int nc, int unroll, int pack) {
    int nr = nv * LANES;
    memset(c, 0, sizeof(float) * n * n);
    for (int j0 = 0; j0 < n; j0 += nc)
        for (int p0 = 0; p0 < n; p0 += kc) {
            int width = least(nc, n - j0), depth = least(kc, n - p0);
            for (int j = 0; j < width; j += nr)
                for (int p = 0; p < depth; p++) {
                    float *to = (float *)packed_b + j * depth + p * nr;
                    const float *from = b + (p0 + p) * n + j0 + j;
                    for (int x = 0; x < nr; x++) to[x] = j + x < width ? from[x] : 0;
                }
            for (int i0 = 0; i0 < n; i0 += mc) {
                int height = least(mc, n - i0), stride = pack ? depth : n;
                const float *block = a + i0 * n + p0;
                for (int i = 0; pack && i < height; i++)
                    memcpy(packed_a + i * depth, block + i * n, sizeof(float) * depth);
                for (int j = 0; j < width; j += nr)
                    for (int i = 0; i < height; i += mr)
                        tile(depth, (pack ? packed_a : block) + i * stride, stride,
                             packed_b + j * depth / LANES, c + (i0 + i) * n + j0 + j, n,
                             least(mr, height - i), least(nr, width - j), mr, nv, unroll);
            }
        }
}

static float *random_matrix(int n) {
    float *matrix = malloc(sizeof(float) * n * n);
    for (int i = 0; i < n * n; i++) matrix[i] = (float)rand() / (float)RAND_MAX - 0.5f;
    return matrix;
}

/* The processor time of one product, from as many as take about two milliseconds. */
static double seconds_of(kernel *volatile product, int n, const float *a, const float *b, float *c) {
    int calls = 1 + (int)(3e7 / n / n / n);
    clock_t start = clock();
    for (int call = 0; call < calls; call++) product(n, a, b, c);
    return (double)(clock() - start) / CLOCKS_PER_SEC / calls;
}
