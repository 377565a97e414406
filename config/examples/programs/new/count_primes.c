// Counts the primes below its argument, with a sieve.

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long limit = argc > 1 ? atol(argv[1]) : 0, count = 0;
  char *struck = calloc(limit + 1, 1);
  if (!struck) return 1;
  for (long number = 2; number < limit; number++) {
    if (struck[number]) continue;
    count++;
    for (long multiple = 2 * number; multiple < limit; multiple += number) struck[multiple] = 1;
  }
  printf("%ld\n", count);
}
