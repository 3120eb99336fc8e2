// A user's lattice as a protocol needs it: with any number of sites, two kinds of them, factors of force and length,
// a steady start, and a restretch. src/model/simulator/lattice is the host's side.
#pragma once
#include "lattice/engine.cuh"
#include "lattice/factors.cuh"
#include "lattice/steady.cuh"
#include "user/rng.cuh"

namespace swarmfit {

// A site of the second kind has states of its own, which follow those of the first. In a mixture, each channel after
// the first is followed by its part from the second kind. A pilot observes the share of each state, those of the second
// kind from channel 16 on.
template <class Given, int UNITS, int GIVEN_CHANNELS, int KINDS, bool IS_PILOT>
struct Prepared : Lattice {
  static constexpr int OWN = Given::STATES, STATES = KINDS * OWN, SITES = UNITS ? UNITS : Given::SITES, END = Given::END;
  static constexpr int FACES = Classes<Given>::NEIGHBOUR_CLASSES;
  static constexpr int WAYS = Given::WAYS ? Given::WAYS : OWN - 1;
  static constexpr int DRIVEN_WAYS = Given::DRIVEN_WAYS ? Given::DRIVEN_WAYS : OWN - 1;
  static constexpr int CHANNELS = IS_PILOT ? 32 : 1 + KINDS * (GIVEN_CHANNELS - 1);
  static_assert(STATES <= 32, "A lattice with a Variant has at most 16 STATES.");
  static_assert(GIVEN_CHANNELS <= Given::CHANNELS, "The option Channels exceeds the lattice's CHANNELS.");
  static_assert(Given::SITES == SITES || Given::SITES == 24, "Give the lattice's SITES in the option Units.");
  static_assert(Optional<Given>::has_factor(0) || !Optional<Given>::names_factor(0),
                "factor() takes p, from, to, left, right, force and length.");

  __device__ static int own(int state) { return KINDS > 1 && state >= OWN ? state - OWN : state; }
  __device__ static int face(int state) { return Given::face(own(state)); }
  __device__ static int force(int state) { return Given::observe(own(state), 0); }
  __device__ static int restretched(int state) { return state - own(state) + Given::restretched(own(state)); }

  __device__ static int observe(int state, int channel) {
    constexpr int EACH = CHANNELS / KINDS;
    if constexpr (IS_PILOT) return channel % EACH < OWN && state == channel / EACH * OWN + channel % EACH;
    if (KINDS > 1 && channel && channel % 2 == 0 && state < OWN) return 0;
    return Given::observe(own(state), (channel + KINDS - 1) / KINDS);
  }
};

// How a prepared lattice's table is filled and its repetitions start. It takes the place of `PlainSetup`.
template <class Given, class Spec, int KINDS>
class PreparedSetup {
  typedef Classes<Spec> Class;
  typedef RateTable<Spec, real> Table;
  typedef SteadyState<Given, Spec::SITES, KINDS> Steady;
  static constexpr int OWN = Given::STATES;
  static constexpr bool HAS_FACTOR = Optional<Given>::has_factor(0);

 public:
  struct Extras {
    static constexpr bool SETTLES = true, HAS_FACTORS = HAS_FACTOR;
    const PreparedSetup& setup;
    Watch watch;
    Row row;

    __device__ u32 laps() const { return setup.laps_; }
    __device__ bool restretches() const { return row[Row::RESTRETCH]; }
    __device__ u32 threshold(Move move, int force) const { return setup.factors_.threshold(move, force); }
    __device__ u32 threshold_at(int site_class, int transition, Move move, int force, float time) const {
      return setup.factors_.threshold_at(watch, row, site_class, transition, move, force, time);
    }
  };

  __device__ Extras extras(const real* p, Watch watch) const { return Extras{*this, watch, Row{p}}; }

  __device__ bool fill(Table& table, const real* p, real level) {
    bool is_valid = true;
    for (int state = 0; state < OWN; state++) {
      is_valid &= (u32)Given::restretched(state) < OWN && (!HAS_FACTOR || (u32)Spec::force(state) <= 1);
    }
    if constexpr (HAS_FACTOR) factors_.start();
#pragma unroll 1
    for (int i = 0; i < Class::COUNT; i++) is_valid = is_valid && fill_class(table, i, Row{p}, level);
    laps_ = (u32)p[Row::LAPS], most_changes_ = (u32)p[Row::WORK];
    return is_valid;
  }

  // False if the row asks for the exact steady state, and there is none.
  __device__ bool find_start(const real* p, real level) {
    Row row{p};
    // The states that a site can reach from the first.
    for (int kind = 0; kind < KINDS; kind++) {
      u32 reached = 1;
#pragma unroll 1
      for (int step = 0; step < OWN * OWN; step++) reached |= reached >> step % OWN & 1 ? exits_[kind][step % OWN] : 0;
      reached_[kind] = reached;
    }
    if (row[Row::START] != Row::EXACT) return true;
    auto rate = [&](int kind, int from, int to, int left, int right) -> double {
      Rate own = Optional<Given>::rate(row.parameters(kind), from, to, left, right);
      double whole = own.constant + (double)level * row[Row::LEVEL] * own.per_input;
      return whole ? whole * Optional<Given>::factor(row.parameters(kind), {from, to, left, right}, 0, row[Row::LENGTH]) : 0;
    };
    return !factors_.feels_force && steady_.solve(rate) && steady_.sum_from_the_right({}, beyond_);
  }

  __device__ __forceinline__ void draw(const real* p, Watch watch, Rng& rng, Chain<Spec>& chain) const {
    Row row{p};
    Placement<Spec::SITES> kinds;
    double mixed[KINDS > 1 ? Spec::SITES : 1][Spec::FACES];
    if constexpr (KINDS > 1) {
      kinds.draw(row[Row::FRACTION], rng);
      if (row[Row::START] == Row::EXACT && !steady_.sum_from_the_right(kinds, mixed)) watch.stop(NO_STEADY_STATE);
    }
    int left = Given::face(Given::END);
    unsigned char states[Spec::SITES];
#pragma unroll 1
    for (int site = 0; site < Spec::SITES; site++) {
      int kind = KINDS > 1 && kinds[site], state;
      if (row[Row::START] == Row::EXACT) state = steady_.draw(KINDS > 1 ? mixed[site] : beyond_[site], kind, left, rng.uniform());
      else if (row[Row::START] == Row::OWN) state = Given::start(row.parameters(kind), site, left, rng);
      else state = extreme(kind, row[Row::START] == Row::IN_TURN ? rng.repetition() : (u32)row[Row::START] - Row::ALL_IN);
      if ((u32)state >= OWN) watch.stop(BAD_LATTICE);
      left = Given::face(state);
      // A lattice that settles is restretched after that.
      states[site] = kind * OWN + (row[Row::RESTRETCH] && !laps_ ? Given::restretched(state) : state);
    }
    chain.fill([&](int site, int) { return (int)states[site]; });
  }

  // Its work is its changes of state. Proposals that are refused count too if they are far more.
  template <class Engine>
  __device__ __forceinline__ u64 work_of(Watch watch, const Engine& engine) const {
    if (engine.changes > most_changes_ || engine.block > 2ull * most_changes_ + 1000) watch.stop(WORK_LIMIT);
    return engine.changes;
  }

  // Of all epochs and laps.
  __device__ float ticks(const Schedule& schedule) const { return schedule.ticks + (float)laps_ * schedule.epochs()[0].ticks; }

 private:
  __device__ bool fill_class(Table& table, int site_class, Row row, real level) {
    int state = Class::state_of(site_class), kind = state / OWN % KINDS;
    Rate rates[OWN];
    float highest[OWN];
    u32 factor_kinds[OWN];
#pragma unroll 1
    for (int to = 0; to < OWN && state != Class::INERT; to++) {
      Transition step{Spec::own(state), to, Class::left_of(site_class), Class::right_of(site_class)};
      Rate own = Optional<Given>::rate(row.parameters(kind), step.from, to, step.left, step.right);
      highest[to] = 1;
      if constexpr (HAS_FACTOR) {
        bool can_happen = own.constant > 0 || own.per_input > 0;
        if (can_happen && !factors_.describe(row, row.parameters(kind), step, highest[to], factor_kinds[to])) return false;
      }
      rates[to] = Rate(own.constant, own.per_input * row[Row::LEVEL]) * (float)(highest[to] * row[Row::SPEED]);
      exits_[kind][step.from] |= (u32)(rates[to].at(level) > 0) << to;
    }
    auto rate_to = [&](int to) { return to / OWN == kind ? rates[to % OWN] : Rate(0); };
    if (!table.fill_with(site_class, rate_to)) return false;
    if constexpr (HAS_FACTOR) {
#pragma unroll 1
      for (int transition = 0; transition < Table::NO_TRANSITION; transition++) {
        Move& move = table.move_of(site_class, transition);
        if (!move.bits) continue;
        factors_.keep(site_class, transition, highest[Spec::own(move.to())]);
        move.mark(factor_kinds[Spec::own(move.to())], Spec::force(move.to()) - Spec::force(state));
      }
    }
    return true;
  }

  // The state with this number among those that can be reached. Larger numbers begin again.
  __device__ int extreme(int kind, u32 number) const {
    int count = 0, state = 0;
    for (int other = 0; other < OWN; other++) count += reached_[kind] >> other & 1;
    for (int passed = number % count; passed || !(reached_[kind] >> state & 1); state++) {
      passed -= reached_[kind] >> state & 1;
    }
    return state;
  }

  Steady steady_;
  typename Steady::Beyond beyond_;  // where all sites are of the first kind
  Factors<Given, Spec, Table> factors_;
  // A bit for each state.
  u32 exits_[KINDS][OWN], reached_[KINDS];
  u32 laps_, most_changes_;
};

}  // namespace swarmfit
