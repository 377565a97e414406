/* Sums a matrix by rows or by columns, and prints how long each pass took. */
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { SIDE = 1024, PASSES = 5 };
static int cells[SIDE * SIDE];

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s rows|columns\n", argv[0]);
        return 2;
    }
    int inner = strcmp(argv[1], "rows") ? SIDE : 1, outer = SIDE / inner;
    for (int cell = 0; cell < SIDE * SIDE; cell++) cells[cell] = cell % 7;
    for (int pass = 0; pass < PASSES; pass++) {
        double start = milliseconds();
        long sum = 0;
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) sum += cells[i * outer + j * inner];
        printf("the sum %ld took %.4f ms\n", sum, milliseconds() - start);
    }
    return 0;
}
