// Poisson and binomial draws: by inversion for a small mean, and otherwise by transformed rejection
// (Hoermann, 1993). `uniform()` gives a double in (0, 1]. Double precision keeps rare events exact.
#pragma once

namespace swarmfit {

constexpr double LEAST_MEAN_FOR_REJECTION = 10;

// `ratio(k)` is the chance of k over that of k - 1.
template <class Uniform, class Ratio>
__device__ __forceinline__ int by_inversion(Uniform uniform, double chance_of_none, Ratio ratio) {
  for (;;) {
    double left = uniform(), chance = chance_of_none;
    // Rounding can leave a draw beyond the sum of all chances. Then it is made again.
    for (int k = 0; chance > 0; chance *= ratio(++k)) {
      if (left <= chance) return k;
      left -= chance;
    }
  }
}

// By Stirling's series, which is good to 1e-12 from 10 on.
__device__ __noinline__ double log_factorial(double k) {
  double passed = 1;
  while (k < 10) passed *= ++k;
  double r = 1 / (k * k), series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / k;
  return (k + 0.5) * log(k) - k + 0.9189385332046728 + series - log(passed);
}

// Out of line, like log_factorial: a copy for each draw in a model would double its compile time.
__device__ __noinline__ double log_of(double x) { return log(x); }
__device__ __noinline__ double chance_of_no_success(double n, double chance) { return exp(n * log1p(-chance)); }

template <class Uniform>
__device__ __forceinline__ int poisson_of(Uniform uniform, double mean) {
  if (mean < LEAST_MEAN_FOR_REJECTION) return by_inversion(uniform, exp(-mean), [&](int k) { return mean / k; });
  double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
  for (;;) {
    double u = uniform() - 0.5, v = uniform(), edge = 0.5 - fabs(u);
    double k = floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return (int)k;
    if (k < 0 || (edge < 0.013 && v > edge)) continue;
    double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (log_of(v * hat) <= k * log_of(mean) - mean - log_factorial(k)) return (int)k;
  }
}

// For a chance of at most one half.
template <class Uniform>
__device__ __forceinline__ int binomial_of(Uniform uniform, double n, double chance) {
  double mean = n * chance, odds = chance / (1 - chance);
  if (mean < LEAST_MEAN_FOR_REJECTION) {
    return by_inversion(uniform, chance_of_no_success(n, chance), [&](int k) { return odds * (n - k + 1) / k; });
  }
  double deviation = sqrt(mean * (1 - chance)), mode = floor(mean + chance);
  double b = 1.15 + 2.53 * deviation, a = 0.0248 * b + 0.01 * chance - 0.0873;
  for (;;) {
    double u = uniform() - 0.5, v = uniform(), edge = 0.5 - fabs(u);
    double k = floor((2 * a / edge + b) * u + mean + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return (int)k;
    double hat = (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b);
    double from_mode = log_factorial(mode) + log_factorial(n - mode) - log_factorial(k) - log_factorial(n - k);
    if (log_of(v * hat) <= from_mode + (k - mode) * log_of(odds)) return (int)k;
  }
}

}  // namespace swarmfit
