// A patch of two-state, voltage-gated channels under voltage clamp. The input is the voltage in mV, which is
// taken as constant between two outputs.
// Parameters: opening and closing rates at 0 mV (1/ms), the voltage that changes them e-fold (mV), one channel's
// conductance (nS) and the reversal potential (mV). Channels: the share that is open, the current (pA).
constexpr int PATCH = 100;

struct Gate {
  real opening, closing;

  __device__ Gate(const real* p, real voltage)
      : opening(p[0] * exp(voltage / p[2])), closing(p[1] * exp(-voltage / p[2])) {}
  __device__ real steady() const { return opening / (opening + closing); }
};

struct Rest {
  real open;
};

// Runs once for each parameter set.
__device__ void setup(const real* p, Input input, Rest& rest) { rest.open = Gate(p, input.at(-INFINITY)).steady(); }

__device__ void model(const real* p, Input input, Rng& rng, Output& out, const Rest& rest) {
  int open = rng.binomial(PATCH, rest.open);
  for (int k = 0; k < out.size(); k++) {
    real now = out.time(k), before = out.time(max(k - 1, 0));
    Gate gate(p, input.at((before + now) / 2));
    // The chance that a channel has forgotten its state, so that it is open with the steady chance.
    real renewed = -expm1((before - now) * (gate.opening + gate.closing));
    int opened = rng.binomial(PATCH - open, renewed * gate.steady());
    int closed = rng.binomial(open, renewed * (1 - gate.steady()));
    open += opened - closed;
    out.record(k, 0, real(open) / PATCH);
    out.record(k, 1, open * p[3] * (input.at(now) - p[4]));
  }
}
