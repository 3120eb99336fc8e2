// What defines a lattice, and the table of rates that follows from it.
#pragma once
#include "philox.cuh"

namespace swarmfit {

// A rate for each ms: a constant part, and a part that is multiplied by the input.
template <class Real>
struct alignas(2 * sizeof(Real)) RateOf {
  Real constant, per_input;

  RateOf() = default;
  __device__ RateOf(Real constant, Real per_input = 0) : constant(constant), per_input(per_input) {}

  __device__ friend RateOf operator+(RateOf a, RateOf b) {
    return {a.constant + b.constant, a.per_input + b.per_input};
  }
  __device__ friend RateOf operator*(Real factor, RateOf a) { return {factor * a.constant, factor * a.per_input}; }
  __device__ friend RateOf operator*(RateOf a, Real factor) { return factor * a; }

  __device__ Real at(Real level) const { return fma(per_input, level, constant); }
};

typedef RateOf<float> Rate;

// A lattice derives from this, and adds STATES, SITES, rate() and observe(). It may replace what is here.
struct Lattice {
  static constexpr int CHANNELS = 1;
  static constexpr int END = 0;  // the state of the fixed site beyond each end

  // What neighbours see of a state, from 0 to FACES - 1. By default they see the state itself.
  static constexpr int FACES = 0;
  __device__ static int face(int state) { return state; }

  // The most exits of one state that have a constant part, and that have a driven part. By default, all.
  static constexpr int WAYS = 0, DRIVEN_WAYS = 0;

  template <class Real, class Random>
  __device__ static int start(const Real* /* p */, int /* site */, int /* left */, Random& /* rng */) {
    return 0;
  }

  __device__ static Rate per_input(float rate) { return Rate(0, rate); }
};

// A site's class is its state with the faces of both neighbours, and indexes the table directly.
template <class Spec>
struct Classes {
  static constexpr int STATES = Spec::STATES, FACES = Spec::FACES ? Spec::FACES : STATES;
  static_assert(2 <= STATES && STATES <= 32, "A lattice has 2 to 32 STATES.");
  static_assert(1 <= FACES && FACES <= 8,
                "A lattice has 1 to 8 FACES. With more than 8 STATES, give FACES and face().");
  static_assert(0 <= Spec::END && Spec::END < STATES, "END must be a state.");

  static constexpr int INERT = STATES;  // never changes: the ends, and the padding of the last word
  static constexpr int LEFT = STATES + 1, RIGHT = LEFT * FACES, COUNT = RIGHT * FACES;
  static constexpr int BITS = COUNT <= 256 ? 8 : 16, PLACES = 32 / BITS;  // of a class, and classes in a word

  __device__ static u32 in(u32 word, int place) {
    return __byte_perm(word, 0, BITS == 8 ? 0x4440 + place : 0x4410 + 0x22 * place);
  }

  // What to add to the classes of three sites in a row when the middle one changes.
  __device__ static long long addend(int state_change, int face_change) {
    return face_change * (RIGHT + ((long long)LEFT << 2 * BITS)) + state_change * (1ll << BITS);
  }
};

template <int BITS>
struct AddendOf {
  typedef long long Type;
};
template <>
struct AddendOf<8> {
  typedef int Type;
};

// A site's change of state, as what it adds to the classes and to each channel's count.
template <class Spec>
struct alignas(8) Move {
  typename AddendOf<Classes<Spec>::BITS>::Type addend;  // 0 for no change
  int gain[Spec::CHANNELS];

  __device__ static Move between(int from, int to) {
    Move move;
    move.addend = Classes<Spec>::addend(to - from, Spec::face(to) - Spec::face(from));
    for (int channel = 0; channel < Spec::CHANNELS; channel++) {
      auto gain = Spec::observe(to, channel) - Spec::observe(from, channel);
      static_assert(decltype(gain)(0.5) == 0, "observe() must return a whole number.");
      move.gain[channel] = gain;
    }
    return move;
  }

  __device__ bool is_observed() const {
    int any = 0;
    for (int channel = 0; channel < Spec::CHANNELS; channel++) any |= gain[channel];
    return any;
  }
};

// Sums of rates have the type Sum, which decides how slow a rate can be told from none beside the others.
template <class Spec, class Sum = float>
struct RateTable {
  typedef Classes<Spec> Class;
  static constexpr int WAYS = Spec::WAYS ? Spec::WAYS : Spec::STATES - 1;
  static constexpr int DRIVEN_WAYS = Spec::DRIVEN_WAYS ? Spec::DRIVEN_WAYS : Spec::STATES - 1;

  // Running sums of the rates that leave one class, in the order of the states that they lead to.
  struct alignas(16) Exits {
    Sum constant[WAYS], per_input[DRIVEN_WAYS];

    // The way that `x` picks, or WAYS where it lies beyond the constant rates.
    __device__ int constant_way(Sum x) const {
      int way = 0;
#pragma unroll
      for (int i = 0; i < WAYS; i++) way += x >= constant[i];
      return way;
    }

    __device__ Sum beyond_constant(Sum x) const { return x - constant[WAYS - 1]; }

    // The way that such an `x` picks at this level of the input. The one after the last is no change.
    __device__ int driven_way(Sum x, float level) const {
      int way = WAYS;
#pragma unroll
      for (int i = 0; i < DRIVEN_WAYS; i++) way += beyond_constant(x) >= per_input[i] * level;
      return way;
    }
  };

  Exits exits[Class::COUNT];
  RateOf<Sum> totals[Class::COUNT];  // the last of each Exits again, packed to spread over the banks
  Move<Spec> moves[Class::COUNT][WAYS + DRIVEN_WAYS + 1];

  // Fills one class. False if a rate is negative or not a number, or there are more ways than declared.
  template <class Real>
  __device__ bool fill(int site_class, const Real* p) {
    int from = site_class % Class::LEFT;
    int left = site_class % Class::RIGHT / Class::LEFT, right = site_class / Class::RIGHT;
    Exits& sums = exits[site_class];
    for (Move<Spec>& move : moves[site_class]) move = Move<Spec>{};
    RateOf<Sum> total = 0;
    int way = 0, driven = 0;
    for (int to = 0; to < Spec::STATES && from != Class::INERT; to++) {
      Rate rate = to == from ? Rate(0) : Rate(Spec::rate(p, from, to, left, right));
      if (!(rate.constant >= 0 && rate.per_input >= 0)) return false;
      total = total + RateOf<Sum>(rate.constant, rate.per_input);
      if (rate.constant > 0) {
        if (way == WAYS) return false;
        moves[site_class][way] = Move<Spec>::between(from, to);
        sums.constant[way++] = total.constant;
      }
      if (rate.per_input > 0) {
        if (driven == DRIVEN_WAYS) return false;
        moves[site_class][WAYS + driven] = Move<Spec>::between(from, to);
        sums.per_input[driven++] = total.per_input;
      }
    }
    while (way < WAYS) sums.constant[way++] = total.constant;
    while (driven < DRIVEN_WAYS) sums.per_input[driven++] = total.per_input;
    totals[site_class] = total;
    return true;
  }
};

}  // namespace swarmfit
