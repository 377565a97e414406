/* Counts the primes below a limit. Under srun, each task takes its own share of the numbers. */
#include <stdio.h>
#include <stdlib.h>

static long setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? atol(text) : fallback;
}

static int is_prime(long number) {
    for (long divisor = 3; divisor * divisor <= number; divisor += 2)
        if (number % divisor == 0) return 0;
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s LIMIT\n", argv[0]);
        return 2;
    }
    long limit = atol(argv[1]);
    long task = setting("SLURM_PROCID", 0), tasks = setting("SLURM_NTASKS", 1);
    long found = task == 0 && limit > 2;
    for (long number = 3 + 2 * task; number < limit; number += 2 * tasks) found += is_prime(number);
    printf("task %ld of %ld found %ld primes\n", task, tasks, found);
    return 0;
}
