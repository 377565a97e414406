"""An estimate of a SystemDS program's run time, from its `-explain runtime` text.

    time = loading files + max(scanning the inputs, arithmetic) + writing the result

- Arithmetic runs at 0.5 × gflops × 2³⁰ a second, and memory at its full bandwidth. Files are read
  at 0.5 and written at 0.3 of the disk's rates, halved for text and again for sparse data.
- Only the longer of scanning and arithmetic counts in the split, so that the causes add up.
- Shapes and non-zero counts are the compiler's. A missing dimension follows from the inputs where
  the operator has a rule, and a missing count means dense.
- A file is read once, by the first instruction that needs it.
- Conditions and bounds cost nothing. A function is priced anew at each call.
- An `else` branch starts from what the first branch left. A matrix that was removed there counts
  as a scalar, with a warning.

The formulas and constants are those of the cost estimator in SystemDS 3.4.0, and an instruction
agrees with it to a relative 10⁻⁹, except as follows.

| topic                       | SystemDS                           | here                        |
|-----------------------------|------------------------------------|-----------------------------|
| `inverse`, `cholesky`       | n⁶                                 | 4n³/3, n³/3                 |
| row and column aggregates   | rows², columns²                    | rows × columns              |
| a file's size               | rows × rows                        | rows × columns              |
| a call                      | replaces its block's time so far   | adds to it                  |
| branches                    | halved for each block of the else  | a half each                 |
| a product of unknown shape  | the inner dimensions               | the outer ones              |
| two unknown dimensions      | one non-zero                       | dense                       |
| a very sparse product       | free                               | its non-zeros' work         |
| `cov`                       | a product                          | 23 a row                    |
| casts                       | free                               | 1 a cell                    |
| n-ary operators             | one input too many                 | the matrix inputs           |
| a copied file               | read in the output's format        | read in its own             |
| an overwritten variable     | stays in memory                    | is freed                    |
| downward, fractional loops  | miscounted                         | ⌊(to − from) / step⌋ + 1    |
| a file first used in a loop | read on each pass                  | read once                   |
| a function's variables      | overwrite the caller's of one name | hide them until it returns  |

Moments, the median, the inter-quartile mean, `n*`, `time` and writing a scalar are priced here,
and refused there.
"""
