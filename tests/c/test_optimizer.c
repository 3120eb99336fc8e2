// The optimizers, through the header alone.
#include "check.h"

static const uint64_t SEED = 1;
static const double LOWER[] = {-5, 1e-6}, UPPER[] = {5, 1};
static const uint8_t LOG10[] = {0, 1};

static double bowl(const double *x) { return pow(x[0] - 2, 2) + pow(log(x[1] / 1e-4), 2); }

static swarmfit_problem bowl_problem(void) {
  swarmfit_problem problem;
  swarmfit_problem_init(&problem, sizeof problem);
  problem.parameters = 2, problem.lower = LOWER, problem.upper = UPPER, problem.log10 = LOG10;
  return problem;
}

// Tells at most this many batches. With `constrained`, x[0] must be at most 1.
static int drive(swarmfit_optimizer *optimizer, int batches, int constrained, swarmfit_optimizer_state *state) {
  for (int batch = 0; batch < batches; batch++) {
    const double *points;
    double costs[1000], c[1000];
    uint64_t count;
    SUCCEEDS(swarmfit_optimizer_ask(optimizer, &points, &count));
    if (!count) break;
    CHECK(count <= 1000);
    for (uint64_t i = 0; i < count; i++) costs[i] = bowl(points + 2 * i), c[i] = pow(points[2 * i], 3) - 1;
    SUCCEEDS(constrained ? swarmfit_optimizer_tell_constrained(optimizer, costs, count, c, 1, NULL, 0)
                         : swarmfit_optimizer_tell(optimizer, costs, count));
  }
  SUCCEEDS(swarmfit_optimizer_describe(optimizer, state, sizeof *state));
  return 0;
}

static int each_solver_and_method_finds_the_minimum(void) {
  for (int kind = 0; kind < 9; kind++) {
    swarmfit_problem problem = bowl_problem();
    swarmfit_optimizer_options options;
    SUCCEEDS(swarmfit_optimizer_options_init(&options, sizeof options, kind < 7 ? SWARMFIT_SOLVER_MINIMIZE : kind - 6));
    options.seed = &SEED;
    if (kind < 7) options.method = kind;
    swarmfit_optimizer *optimizer;
    swarmfit_optimizer_state state;
    SUCCEEDS(swarmfit_optimizer_new(&problem, &options, &optimizer));
    CHECK(!drive(optimizer, 100000, 0, &state) && state.finished && state.exit_flag == (kind > 4) && *state.message);
    CHECK(state.cost < 1e-4 && state.cost == bowl(state.x) && state.seed == SEED);
    SUCCEEDS(swarmfit_optimizer_free(optimizer));
  }
  return 0;
}

static int linear_and_nonlinear_constraints_hold(void) {
  const double a[] = {0, -1}, b[] = {-0.01};
  swarmfit_problem problem = bowl_problem();
  problem.inequalities = 1, problem.a = a, problem.b = b, problem.nonlinear = 1;
  swarmfit_optimizer *optimizer;
  swarmfit_optimizer_state state;
  SUCCEEDS(swarmfit_optimizer_new(&problem, NULL, &optimizer));
  CHECK(!drive(optimizer, 100000, 1, &state) && state.violation <= 1e-6);
  NEAR(state.x[0], 1, 1e-3);
  NEAR(state.x[1], 0.01, 1e-5);
  SUCCEEDS(swarmfit_optimizer_free(optimizer));
  return 0;
}

static int a_checkpoint_resumes_with_its_own_seed(void) {
  swarmfit_problem problem = bowl_problem();
  swarmfit_optimizer_options options;
  swarmfit_optimizer *first, *second;
  swarmfit_optimizer_state whole, resumed;
  SUCCEEDS(swarmfit_optimizer_options_init(&options, sizeof options, SWARMFIT_SOLVER_PARTICLESWARM));
  options.checkpoint = "build/test_optimizer.checkpoint", options.checkpoint_interval = 0, options.history = 1;
  remove(options.checkpoint);
  SUCCEEDS(swarmfit_optimizer_new(&problem, &options, &first));
  CHECK(!drive(first, 5, 0, &whole) && !whole.finished);
  SUCCEEDS(swarmfit_optimizer_new(&problem, &options, &second));
  CHECK(!drive(second, 0, 0, &resumed) && resumed.iteration == 4 && resumed.seed == whole.seed);
  CHECK(!drive(first, 1000, 0, &whole) && !drive(second, 1000, 0, &resumed));
  CHECK(whole.history_length == whole.iteration + 1 && resumed.history_length == whole.history_length);
  CHECK(!memcmp(whole.history, resumed.history, 16 * whole.history_length) && !memcmp(whole.x, resumed.x, 16));
  SUCCEEDS(swarmfit_optimizer_free(first));
  SUCCEEDS(swarmfit_optimizer_free(second));
  problem.label = "another";
  FAILS(swarmfit_optimizer_new(&problem, &options, &first), CHECKPOINT_MISMATCH, "objective");
  CHECK(!remove(options.checkpoint));
  return 0;
}

static int bad_input_is_refused(void) {
  swarmfit_problem problem = bowl_problem();
  swarmfit_optimizer_options options;
  swarmfit_swarm_options swarm;
  swarmfit_ga_options ga;
  swarmfit_optimizer *optimizer = NULL;
  FAILS(swarmfit_optimizer_new(NULL, NULL, &optimizer), NULL_POINTER, "problem");
  FAILS(swarmfit_optimizer_tell(NULL, LOWER, 2), NULL_POINTER, "optimizer");
  FAILS(swarmfit_optimizer_options_init(&options, sizeof options, 3), BAD_VALUE, "solver");
  SUCCEEDS(swarmfit_optimizer_options_init(&options, sizeof options, SWARMFIT_SOLVER_GA));
  SUCCEEDS(swarmfit_swarm_options_init(&swarm, sizeof swarm));
  SUCCEEDS(swarmfit_ga_options_init(&ga, sizeof ga));
  options.ga = &ga, ga.elite_count = 50;
  FAILS(swarmfit_optimizer_new(&problem, &options, &optimizer), BAD_VALUE, "EliteCount");
  options.swarm = &swarm;
  FAILS(swarmfit_optimizer_new(&problem, &options, &optimizer), UNSUPPORTED_OPTION, "swarm");
  SUCCEEDS(swarmfit_optimizer_options_init(&options, sizeof options, SWARMFIT_SOLVER_PARTICLESWARM));
  options.ga = &ga;
  FAILS(swarmfit_optimizer_new(&problem, &options, &optimizer), UNSUPPORTED_OPTION, "ga");
  options.ga = NULL, options.swarm = &swarm, swarm.variant = 4;
  FAILS(swarmfit_optimizer_new(&problem, &options, &optimizer), BAD_VALUE, "variant");
  problem.equalities = UINT64_MAX;
  FAILS(swarmfit_optimizer_new(&problem, NULL, &optimizer), TOO_LARGE, "aeq");
  problem.equalities = 0, problem.lower = UPPER, problem.upper = LOWER;
  FAILS(swarmfit_optimizer_new(&problem, NULL, &optimizer), CROSSED_BOUNDS, "parameter 1");
  CHECK(!optimizer);
  return 0;
}

int main(void) {
  RUN(each_solver_and_method_finds_the_minimum);
  RUN(linear_and_nonlinear_constraints_hold);
  RUN(a_checkpoint_resumes_with_its_own_seed);
  RUN(bad_input_is_refused);
  return summary();
}
