// The exact engine: Gillespie's direct method, with driven rates by thinning.
//
// Time is cut into epochs in which the input changes little, so few proposals are rejected. The clock
// counts integer ticks within an epoch, so its accuracy does not fall as a record grows.
#pragma once
#include "lattice/chain.cuh"
#include "lattice/schedule.cuh"

namespace swarmfit {

// `sink(first, end, counts)` hears that the chain had these counts at the outputs from `first` to before `end`.
template <class Spec, class Sink, class Sum = float>
class Engine {
  typedef Classes<Spec> Class;
  typedef RateTable<Spec, Sum> Table;
  static constexpr int PLACES = Class::PLACES, GROUPS = Chain<Spec>::FIXED_GROUPS;
  // Few groups keep their rates in registers, and more in local memory. Where their number is known only at run
  // time, the rates take as many words of the workspace again as the chain does.
  static constexpr bool IN_REGISTERS = 0 < GROUPS && GROUPS * sizeof(Sum) <= 128;
  static_assert(GROUPS || sizeof(Sum) == 4);

 public:
  u32 changes = 0;

  __device__ Engine(const Table& table, const Schedule& schedule, Chain<Spec>& chain, Sink sink)
      : table_(table), schedule_(schedule), chain_(chain), sink_(sink) {}

  // `draw()` gives a block of random words, which serves two events, or one with sums in double precision.
  // `go_on()` is asked after each.
  template <class Draw, class GoOn>
  __device__ __forceinline__ void run(u32 outputs, Draw draw, GoOn go_on) {
    if (enter_epoch()) {
      uint4 next = draw();
      do {
        // Making the next block now fills the first event's waits for shared memory.
        uint4 draws = next;
        next = draw();
        if constexpr (sizeof(Sum) == 8) {
          if (!advance(draws.x, ((u64)draws.y << 21 | draws.z >> 11) * 0x1p-53)) break;
        } else if (!advance(draws.x, (draws.y >> 8) * 0x1p-24f) || !advance(draws.z, (draws.w >> 8) * 0x1p-24f)) {
          break;
        }
      } while (go_on());
    }
    settle_outputs_before(outputs);
  }

 private:
  // Moves to the start of the next epoch, or returns false at the end of the record.
  __device__ __forceinline__ bool enter_epoch() {
    if (next_epoch_ == schedule_.epoch_count) return false;
    epoch_ = schedule_.epochs()[next_epoch_++];
    now_ = 0;
#pragma unroll
    for (int group = 0; group < chain_.groups(); group++) store_rate(group, chain_.word(group));
    return true;
  }

  // Runs one event, or returns false at the end of the record. `which` is uniform in [0, 1).
  // A lone warp waits out every branch and load in turn, so all choosing comes before the first branch.
  __device__ __forceinline__ bool advance(u32 when, Sum which) {
    Sum total = group_rate(0);
#pragma unroll
    for (int group = 1; group < chain_.groups(); group++) total += group_rate(group);

    // One draw picks a group, a site in it, and that site's way out.
    Sum x = which * total;
    int group = choose(x, chain_.groups(), [&](int i) { return group_rate(i); });
    u32 word = chain_.word(group);
    int place = choose(x, PLACES, [&](int i) { return table_.totals[Class::in(word, i)].at(epoch_.ceiling); });
    u32 site_class = Class::in(word, place);
    typename Table::Exits exits = table_.exits[site_class];
    int way = exits.constant_way(x);
    bool in_doubt = exits.beyond_constant(x) >= exits.per_input[0] * epoch_.floor;
    Move<Spec> move = table_.moves[site_class][way];

    // Waiting has no memory, so a wait that passes the epoch's end may be drawn afresh from there.
    // Without any rate, the quotient is 0 / 0 if the draw is 0; the minimum makes that endless too.
    u32 wait = __float2uint_rn(fminf(exponential_of(when) * TICKS_A_MS / (float)total, 0x1p32f));
    if (wait >= epoch_.ticks - now_) return enter_epoch();
    now_ += wait;

    // Few events need to know where in the epoch they fall.
    if (in_doubt | move.is_observed()) {
      Span span = span_now();
      if (in_doubt) move = table_.moves[site_class][exits.driven_way(x, span.input((float)(span.end - now_)))];
      if (move.is_observed()) settle_outputs_before(span.output);
    }
    changes += move.addend != 0;
    update_rates(chain_.change(PLACES * group + place, move));
    return true;
  }

  // Which of `count` rates `x` falls in. Takes those before it off `x`.
  template <class RateAt>
  __device__ __forceinline__ static int choose(Sum& x, int count, RateAt rate) {
    Sum sum = 0, below = 0;
    int chosen = 0;
#pragma unroll
    for (int i = 0; i < count - 1; i++) {
      sum = i ? sum + rate(i) : rate(i);
      if (x >= sum) chosen = i + 1, below = sum;
    }
    x -= below;
    return chosen;
  }

  // Of all events of a word's sites, proposals included.
  __device__ Sum rate_of(u32 word) const {
    auto site = [&](int place) { return table_.totals[Class::in(word, place)]; };
    RateOf<Sum> sum = site(0) + site(1);
    if constexpr (PLACES == 4) sum = sum + (site(2) + site(3));
    return sum.at(epoch_.ceiling);
  }

  // In memory there is a spare at each end.
  __device__ u32& rate_word(int group) const { return chain_.word(chain_.groups() + 2 + group); }

  __device__ void store_rate(int group, u32 word) {
    if constexpr (GROUPS > 0) group_rates_[group + !IN_REGISTERS] = rate_of(word);
    else rate_word(group) = __float_as_int(rate_of(word));
  }

  __device__ Sum group_rate(int group) const {
    if constexpr (GROUPS > 0) return group_rates_[group + !IN_REGISTERS];
    else return __int_as_float(rate_word(group));
  }

  __device__ void update_rates(typename Chain<Spec>::Pair pair) {
    if constexpr (IN_REGISTERS) {
      Sum first = rate_of(pair.first), second = rate_of(pair.second);
#pragma unroll
      for (int i = 0; i < GROUPS; i++) {
        group_rates_[i] = i == pair.group ? first : i == pair.group + 1 ? second : group_rates_[i];
      }
    } else {
      store_rate(pair.group, pair.first);
      store_rate(pair.group + 1, pair.second);
    }
  }

  __device__ Span span_now() const {
    const Span* spans = schedule_.spans() + epoch_.first_span;
    u32 index = __umulhi(now_, epoch_.span_density);
    // The guess is right when spans are even, and then these two loads are all, and overlap.
    Span span = spans[index];
    u32 start = index ? spans[index - 1].end : 0;
    if (start <= now_ && now_ < span.end) return span;
    while (spans[index].end <= now_) index++;
    while (index && spans[index - 1].end > now_) index--;
    return spans[index];
  }

  // All changes between two outputs are reported as one, when a later change shows them complete.
  __device__ void settle_outputs_before(u32 output) {
    if (output != unsettled_) sink_(unsettled_, output, chain_.counts);
    unsettled_ = output;
  }

  const Table& table_;
  const Schedule& schedule_;
  Chain<Spec>& chain_;
  Sink sink_;
  Sum group_rates_[IN_REGISTERS ? GROUPS : GROUPS + 2];
  Epoch epoch_;
  u32 next_epoch_ = 0, now_, unsettled_ = 0;
};

}  // namespace swarmfit
