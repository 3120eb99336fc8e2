// The exact steady state of a lattice whose rates obey detailed balance, and a sample from it.
//
// Such a line of sites x[0], x[1], ... has a probability in proportion to
//
//   the product of weight(x[i]), times the product of bond(class of x[i], class of x[i + 1]),
//
// where a class is a neighbour class, and the fixed ends have bonds too. The ratio of a rate to its reverse gives the
// ratio of two such probabilities, from which the weights and the bonds follow. A transfer matrix then gives each
// site's chances, given the one on its left.
#pragma once
#include "lattice/table.cuh"

namespace swarmfit {

template <class Spec>
class SteadyState {
  static constexpr int STATES = Spec::STATES, SITES = Spec::SITES, CLASSES = Classes<Spec>::NEIGHBOUR_CLASSES;
  // Rates are rounded to single precision, and a flux is a product of up to STATES of their ratios.
  static constexpr double TOLERANCE = 2e-5;

 public:
  // At this constant level of the input. False if the rates do not obey detailed balance.
  template <class Real>
  __device__ bool solve(const Real* p, double level) {
    auto rate = [&](int from, int to, int left, int right) { return rate_at(p, level, from, to, left, right); };
    // Weights are relative to a state that a site keeps returning to. A one-way step leads away from any other.
    int reference = Spec::END;
    for (int attempt = 0; attempt < STATES; attempt++) {
      int own = Spec::face(reference), exit = find_odds(rate, reference, own, own, weights_);
      if (exit == reference) break;
      reference = exit;
    }
    // The reference's class is given bonds of 1, which the weights make up for.
    for (int left = 0; left < CLASSES; left++) {
      double odds[STATES];
      find_odds(rate, reference, left, Spec::face(reference), odds);
      for (double& bond : bonds_[left]) bond = 0;
      for (int state = 0; state < STATES; state++) {
        if (weights_[state] > 0) bonds_[left][Spec::face(state)] = odds[state] / weights_[state];
      }
    }
    // The end's class may be one that no other site has. Its bonds on a site's right are then still unknown.
    int end = Spec::face(Spec::END);
    if (!(classes_of_sites() >> end & 1)) {
      double odds[STATES];
      find_odds(rate, reference, Spec::face(reference), end, odds);
      for (int state = 0; state < STATES; state++) {
        if (weights_[state] > 0) bonds_[Spec::face(state)][end] = odds[state] / weights_[state];
      }
    }
    return is_balanced(rate) && sum_from_the_right();
  }

  // The state of a site whose left neighbour has this class. `uniform` lies between 0 and 1.
  __device__ int draw(int site, int left, double uniform) const {
    auto weight = [&](int state) {
      return weights_[state] * bonds_[left][Spec::face(state)] * beyond_[site][Spec::face(state)];
    };
    double total = 0;
    for (int state = 0; state < STATES; state++) total += weight(state);
    int drawn = 0;
    double before = 0;
    for (int state = 0; state < STATES; before += weight(state++)) {
      if (weight(state) > 0 && before <= uniform * total) drawn = state;
    }
    return drawn;
  }

 private:
  // Out of line, since a model's rates may be long and are wanted in several places.
  template <class Real>
  __device__ __noinline__ static double rate_at(const Real* p, double level, int from, int to, int left, int right) {
    Rate rate = Spec::rate(p, from, to, left, right);
    return rate.constant + level * rate.per_input;
  }

  // The odds of each state against `reference` between these neighbours, by steps that can be reversed; 0 where there
  // is no such path. Returns a state outside those that a one-way step leads to, or else `reference`.
  template <class RateOfStep>
  __device__ static int find_odds(RateOfStep rate, int reference, int left, int right, double* odds) {
    int reached[STATES], count = 1;
    u32 has_one_way_step = 0;
    for (int state = 0; state < STATES; state++) odds[state] = state == reference;
    reached[0] = reference;
#pragma unroll 1
    for (int next = 0; next < count; next++) {
      int from = reached[next];
#pragma unroll 1
      for (int to = 0; to < STATES; to++) {
        double forward = odds[to] == 0 ? rate(from, to, left, right) : 0;
        if (forward == 0) continue;
        double backward = rate(to, from, left, right);
        if (backward == 0) has_one_way_step |= 1u << to;
        else if ((odds[to] = odds[from] * forward / backward) > 0) reached[count++] = to;
      }
    }
    for (int state = 0; state < STATES; state++) {
      if (odds[state] == 0 && has_one_way_step >> state & 1) return state;
    }
    return reference;
  }

  // A bit for each class that a site can have.
  __device__ u32 classes_of_sites() const {
    u32 classes = 0;
    for (int state = 0; state < STATES; state++) classes |= (weights_[state] > 0) << Spec::face(state);
    return classes;
  }

  // Whether each step has the same flux as its reverse, between any neighbours that can occur.
  template <class RateOfStep>
  __device__ bool is_balanced(RateOfStep rate) const {
    u32 classes_seen = classes_of_sites() | 1u << Spec::face(Spec::END);
#pragma unroll 1
    for (int sides = 0; sides < CLASSES * CLASSES; sides++) {
      int left = sides / CLASSES, right = sides % CLASSES;
      if (!(classes_seen >> left & classes_seen >> right & 1)) continue;
      auto flux = [&](int from, int to) {
        double chance = weights_[from] * bonds_[left][Spec::face(from)] * bonds_[Spec::face(from)][right];
        return chance == 0 ? 0 : chance * rate(from, to, left, right);
      };
#pragma unroll 1
      for (int pair = 0; pair < STATES * STATES; pair++) {
        int from = pair / STATES, to = pair % STATES;
        if (to <= from) continue;
        double forward = flux(from, to), backward = flux(to, from);
        if (!(fabs(forward - backward) <= TOLERANCE * (forward + backward))) return false;
      }
    }
    return true;
  }

  // False if no line of sites is possible, or the sums overflow.
  __device__ bool sum_from_the_right() {
    int end = Spec::face(Spec::END);
    double totals[CLASSES];
    for (int own = 0; own < CLASSES; own++) totals[own] = bonds_[own][end];
#pragma unroll 1
    for (int site = SITES - 1; site >= 0; site--) {
      double largest = 0;
      for (double total : totals) largest = fmax(largest, total);
      for (int own = 0; own < CLASSES; own++) beyond_[site][own] = totals[own] / largest;
      for (int left = 0; left < CLASSES; left++) {
        totals[left] = 0;
        for (int state = 0; state < STATES; state++) {
          totals[left] += weights_[state] * bonds_[left][Spec::face(state)] * beyond_[site][Spec::face(state)];
        }
      }
    }
    return totals[end] > 0 && isfinite(totals[end]);
  }

  double weights_[STATES], bonds_[CLASSES][CLASSES];
  // For each site and its class: the weight of all the sites on its right, up to a factor.
  double beyond_[SITES][CLASSES];
};

}  // namespace swarmfit
