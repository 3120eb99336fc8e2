// Models without randomness that have a closed form. The option Define names one as CURVE.

__device__ real decay(const real* p, real t) { return p[0] * exp(-p[1] * t); }
__device__ real michaelis_menten(const real* p, real s) { return p[0] * s / (p[1] + s); }
__device__ real dose_response(const real* p, real log_dose) { return p[0] + p[1] / (1 + exp(p[3] * (p[2] - log_dose))); }
__device__ real logistic_growth(const real* p, real t) { return p[0] / (1 + (p[0] / p[1] - 1) * exp(-p[2] * t)); }
__device__ real damped_oscillator(const real* p, real t) { return p[0] + p[1] * exp(-p[2] * t) * cos(p[3] * t); }
__device__ real two_relaxations(const real* p, real t) { return p[0] * exp(-t / p[1]) + p[2] * exp(-t / p[3]); }
__device__ real spectral_peak(const real* p, real x) { return p[0] + p[1] * exp(-0.5 * pow((x - p[2]) / p[3], 2)); }
__device__ real oral_dose(const real* p, real t) { return p[0] * (exp(-p[1] * t) - exp(-(p[1] + p[2]) * t)); }
__device__ real photobleaching(const real* p, real t) { return p[0] + p[1] * t / (t + p[2]); }
__device__ real gompertz(const real* p, real t) { return p[0] * exp(-p[1] * exp(-p[2] * t)); }
__device__ real seasons(const real* p, real t) { return p[0] + p[1] * sin(p[2] * t + p[3]); }

__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  for (int k = 0; k < out.size(); k++) out.record(k, CURVE(p, out.time(k)));
}
