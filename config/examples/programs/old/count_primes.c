// Counts the primes below its argument, by trial division.

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long limit = argc > 1 ? atol(argv[1]) : 0, count = 0;
  for (long number = 2; number < limit; number++) {
    long divisor = 2;
    while (divisor * divisor <= number && number % divisor) divisor++;
    count += divisor * divisor > number;
  }
  printf("%ld\n", count);
}
