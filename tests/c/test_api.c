// The C interface, used through the header alone. Tests that take a device run on both back ends.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "swarmfit.h"

static int broken;

#define EXPECT(condition)                                                                      \
  do {                                                                                         \
    if (!(condition)) {                                                                        \
      printf("  line %d: %s\n  last error: %s\n", __LINE__, #condition, swarmfit_last_error()); \
      broken = 1;                                                                              \
      return;                                                                                  \
    }                                                                                          \
  } while (0)
#define OK(call) EXPECT((call) == SWARMFIT_STATUS_OK)
#define REFUSED(call, status, words) EXPECT((call) == SWARMFIT_STATUS_##status && strstr(swarmfit_last_error(), words))

enum { SAMPLES = 6, G = 5 };
static const double TIMES[SAMPLES] = {50, 100, 150, 200, 300, 500};
// Four units under ten times the test transient, by the master equation.
static const double FORCE[SAMPLES] = {0.242643, 0.262295, 0.234479, 0.194032, 0.108761, 0.033126};
static const uint64_t SEED = 1;
static swarmfit_model *model;
static swarmfit_model_view facts;

static void a_model_describes_itself(void) {
  double times[501], levels[501];
  for (int t = 0; t <= 500; t++) times[t] = t, levels[t] = 1 + 15 * (exp(-t / 110.0) - exp(-t / 20.0));
  swarmfit_filament_options options;
  OK(swarmfit_filament_options_init(&options, sizeof options));
  options.calcium_times = times, options.calcium_levels = levels, options.calcium_count = 501;
  options.times = TIMES, options.time_count = SAMPLES, options.units = 4;
  OK(swarmfit_filament_new(&options, &model));
  OK(swarmfit_model_describe(model, &facts, sizeof facts));
  EXPECT(facts.parameters == 12 && !strcmp(facts.names[G], "g") && facts.defaults[G] == 0.06 && facts.log10[G]);
  EXPECT(facts.lower[G] == 0.001 && facts.upper[G] == 0.5 && facts.outputs == SAMPLES && facts.times[5] == 500);
}

static void a_simulation_reproduces_the_table(int32_t device) {
  double points[24];
  for (int i = 0; i < 24; i++) points[i] = i == 14 ? 1e300 : facts.defaults[i % 12];
  swarmfit_simulation_options options;
  OK(swarmfit_simulation_options_init(&options, sizeof options));
  options.device = device, options.repetitions = 20000, options.seeds = &SEED;
  swarmfit_simulation *simulation;
  swarmfit_simulation_view view;
  OK(swarmfit_simulation_new(model, points, 2, &options, &simulation));
  OK(swarmfit_simulation_describe(simulation, &view, sizeof view));
  EXPECT(view.device == device && view.particles == 2 && view.outputs == SAMPLES && view.seeds[0] == SEED);
  for (int k = 0; k < SAMPLES; k++) EXPECT(fabs(view.mean[k] - FORCE[k]) <= 4 * view.standard_error[k]);
  EXPECT(view.failures[0] == SWARMFIT_FAILURE_NONE && view.failures[1] == SWARMFIT_FAILURE_RATE_OVERFLOW);
  EXPECT(isnan(view.mean[SAMPLES]) && strstr(swarmfit_last_warning(), swarmfit_failure_reason(view.failures[1])));
  OK(swarmfit_simulation_free(simulation));
}

static void an_own_model_is_simulated_profiled_and_studied(int32_t device) {
  const char *file = "matlab/examples/models/ornstein_uhlenbeck.cu";
  const char *names[] = {"rate", "level", "noise", "start"}, *defines[] = {"STEPS=1"};
  // One Euler step halves the distance to the level, and adds a variance of 4.
  const double point[] = {0.5, 10, 2, 0}, lower[] = {0, 0, 0, -1}, upper[] = {1, 20, 4, 1}, tolerance = 0.1;
  swarmfit_model *own = NULL;
  swarmfit_model_options options;
  OK(swarmfit_model_options_init(&options, sizeof options));
  options.outputs = 2, options.device = device;
  REFUSED(swarmfit_model_new(file, &options, &own), WRONG_COUNT, "Parameters");
  options.parameters = 4;
  REFUSED(swarmfit_model_new(file, &options, &own), NULL_POINTER, "names");
  options.names = names, options.lower = lower, options.upper = upper;
  REFUSED(swarmfit_model_new(NULL, &options, &own), NULL_POINTER, "file");
  REFUSED(swarmfit_model_new("tests/driver_stub.c", &options, &own), MODEL_COMPILE, "driver_stub.c");
  options.defines = defines, options.define_count = 1, options.compile = SWARMFIT_COMPILE_SPECIALIZED;
  EXPECT(!own);
  OK(swarmfit_model_new(file, &options, &own));
  swarmfit_model_view about;
  OK(swarmfit_model_describe(own, &about, sizeof about));
  EXPECT(about.channels == 1 && about.times[1] == 1 && about.defaults[1] == 10 && !strcmp(about.names[2], "noise"));

  swarmfit_simulation_options sampling;
  swarmfit_simulation *simulation;
  swarmfit_simulation_view found;
  OK(swarmfit_simulation_options_init(&sampling, sizeof sampling));
  sampling.device = device, sampling.seeds = &SEED, sampling.repetitions = 8192;
  OK(swarmfit_simulation_new(own, point, 1, &sampling, &simulation));
  OK(swarmfit_simulation_describe(simulation, &found, sizeof found));
  EXPECT(fabs(found.mean[1] - 5) < 4 * found.standard_error[1] && found.build == SWARMFIT_COMPILE_SPECIALIZED);

  swarmfit_resolution_options counts;
  swarmfit_resolution *resolution;
  swarmfit_resolution_view study;
  OK(swarmfit_resolution_options_init(&counts, sizeof counts));
  counts.device = device, counts.seed = &SEED, counts.tolerance = &tolerance;
  OK(swarmfit_resolution_new(own, point, &counts, &resolution));
  OK(swarmfit_resolution_describe(resolution, &study, sizeof study));
  EXPECT(study.runs == 5 && study.mean[9] == found.mean[1] && fabs(study.needed - 400) < 4 * 400 * sqrt(2 / 8192.0));

  swarmfit_profile_options sweeps;
  swarmfit_profile *profile;
  swarmfit_profile_view speeds;
  OK(swarmfit_profile_options_init(&sweeps, sizeof sweeps));
  sweeps.device = device, sweeps.batch_sizes = &SEED, sweeps.batch_size_count = 1;
  OK(swarmfit_profile_new(own, point, &sweeps, &profile));
  OK(swarmfit_profile_describe(profile, &speeds, sizeof speeds));
  EXPECT(speeds.timings[0].particles == 1 && speeds.picked->sweep == SWARMFIT_SWEEP_PICKED && speeds.best->seconds > 0);
  EXPECT((speeds.interval_count > 0) == (device == SWARMFIT_DEVICE_GPU) && strstr(speeds.text, "picked"));
  swarmfit_profile_free(profile), swarmfit_resolution_free(resolution), swarmfit_simulation_free(simulation);
  OK(swarmfit_model_free(own));
}

static void an_own_model_takes_an_input_and_data(void) {
  const char *names[] = {"scale"};
  const double times[] = {0, 2}, values[] = {1, 3, 10, 30}, first[] = {0}, second[] = {0, 0.5}, scale = 2;
  const double *data[] = {first, second};
  const uint64_t lengths[] = {1, 2};
  swarmfit_model *own;
  swarmfit_model_options options;
  OK(swarmfit_model_options_init(&options, sizeof options));
  options.parameters = 1, options.names = names, options.channels = 2, options.precision = SWARMFIT_PRECISION_DOUBLE;
  options.input_samples = options.input_channels = 2, options.input_times = times, options.input_values = values;
  options.arrays = 2, options.data = data, options.data_lengths = lengths;
  OK(swarmfit_model_new("tests/models/echo.cu", &options, &own));
  swarmfit_simulation *simulation;
  swarmfit_simulation_view found;
  OK(swarmfit_simulation_new(own, &scale, 1, NULL, &simulation));
  OK(swarmfit_simulation_describe(simulation, &found, sizeof found));
  const double truth[] = {2, 6.5, 20, 60.5};
  EXPECT(found.outputs == 4 && !memcmp(found.mean, truth, sizeof truth));
  swarmfit_simulation_free(simulation), swarmfit_model_free(own);
}

static double largest_residual(const double *prediction, const double *data, uint64_t count, void *context) {
  double largest = 0;
  for (uint64_t k = 0; k < count; k++) largest = fmax(largest, fabs(prediction[k] - data[k]));
  (void)context;
  return largest;
}

static int once_at_the_third_poll(void *polls) { return ++*(int *)polls == 3; }

static void drive_by_hand(swarmfit_fit *fit) {
  for (;;) {
    swarmfit_fit_request request;
    OK(swarmfit_fit_ask(fit, &request, sizeof request));
    if (!request.particles) return;
    swarmfit_simulation_options options;
    OK(swarmfit_simulation_options_init(&options, sizeof options));
    options.seeds = request.seeds, options.seed_count = request.seed_count, options.device = request.device;
    options.first_repetition = request.first_repetition, options.repetitions = request.repetitions;
    swarmfit_simulation *simulation;
    swarmfit_simulation_view view;
    OK(swarmfit_simulation_new(request.model, request.points, request.particles, &options, &simulation));
    OK(swarmfit_simulation_describe(simulation, &view, sizeof view));
    OK(swarmfit_fit_tell(fit, view.mean, view.variance, view.failures, view.events, view.particles));
    OK(swarmfit_simulation_free(simulation));
  }
}

static void a_fit_is_the_same_run_whole_with_an_interrupt_or_by_hand(int32_t device) {
  double fixed[12];
  for (int i = 0; i < 12; i++) fixed[i] = i == G ? NAN : facts.defaults[i];
  int polls = 0;
  swarmfit_fit_options options;
  OK(swarmfit_fit_options_init(&options, sizeof options));
  options.fixed = fixed, options.seed = &SEED, options.device = device;
  options.cost = largest_residual, options.interrupted = once_at_the_third_poll, options.context = &polls;
  swarmfit_fit *fits[2];
  swarmfit_fit_view results[2];
  for (int i = 0; i < 2; i++) OK(swarmfit_fit_new(model, FORCE, SAMPLES, &options, &fits[i]));
  REFUSED(swarmfit_fit_run(fits[0]), INTERRUPTED, "interrupted");
  REFUSED(swarmfit_fit_result(fits[0], results, sizeof *results), CALL_ORDER, "no result");
  OK(swarmfit_release());
  OK(swarmfit_fit_run(fits[0]));
  drive_by_hand(fits[1]);
  for (int i = 0; i < 2; i++) OK(swarmfit_fit_result(fits[i], &results[i], sizeof *results));

  EXPECT(results[0].x[G] == results[1].x[G] && results[0].cost == results[1].cost);
  EXPECT(fabs(results[0].x[G] / 0.06 - 1) < 0.15 && results[0].device == device && results[0].cost_se > 0);
  EXPECT(results[0].cost == largest_residual(results[0].prediction, FORCE, SAMPLES, NULL));
  EXPECT(results[0].exit_flag == SWARMFIT_EXIT_BUDGET && strstr(results[0].summary, "gammaB"));
  for (int i = 0; i < 2; i++) OK(swarmfit_fit_free(fits[i]));
}

static void a_trace_is_read(void) {
  swarmfit_trace *trace;
  swarmfit_trace_view view;
  OK(swarmfit_trace_new("matlab/examples/simulated_calcium.csv", NULL, &trace));
  OK(swarmfit_trace_describe(trace, 0, &view, sizeof view));
  EXPECT(view.channels == 1 && view.samples == 201 && view.times[200] == 400 && view.values[0] == 0.1);
  EXPECT(view.time_unit == 1000 && !strcmp(view.name, "Calcium (uM)"));
  REFUSED(swarmfit_trace_describe(trace, 1, &view, sizeof view), BAD_VALUE, "channel");
  OK(swarmfit_trace_free(trace));
  REFUSED(swarmfit_trace_new("no such file", NULL, &trace), FILE_ACCESS, "no such file");
}

static void bad_input_is_refused_and_writes_nothing(void) {
  swarmfit_model *other = NULL;
  swarmfit_simulation *simulation = NULL;
  swarmfit_fit *fit = NULL;
  REFUSED(swarmfit_filament_new(NULL, NULL), NULL_POINTER, "model");
  REFUSED(swarmfit_simulation_new(NULL, facts.defaults, 1, NULL, &simulation), NULL_POINTER, "model");
  REFUSED(swarmfit_simulation_new(model, NULL, 1, NULL, &simulation), NULL_POINTER, "points");
  REFUSED(swarmfit_simulation_new(model, facts.defaults, 0, NULL, &simulation), WRONG_COUNT, "parameter sets");
  REFUSED(swarmfit_simulation_new(model, facts.defaults, UINT64_MAX, NULL, &simulation), TOO_LARGE, "particles");
  REFUSED(swarmfit_fit_new(model, FORCE, 5, NULL, &fit), WRONG_COUNT, "data");
  REFUSED(swarmfit_fit_run(NULL), NULL_POINTER, "fit");

  swarmfit_filament_options options = {0};
  REFUSED(swarmfit_filament_new(&options, &other), BAD_VALUE, "sizeof");
  REFUSED(swarmfit_filament_options_init(&options, sizeof options + 8), BAD_VALUE, "sizeof");
  OK(swarmfit_filament_options_init(&options, sizeof options));
  options.method = -1;
  REFUSED(swarmfit_filament_new(&options, &other), BAD_VALUE, "method");
  options.method = SWARMFIT_FILAMENT_METHOD_EXACT, options.times = FORCE, options.time_count = SAMPLES;
  REFUSED(swarmfit_filament_new(&options, &other), TIME_NOT_INCREASING, "Time 3");

  swarmfit_simulation_options launch;
  OK(swarmfit_simulation_options_init(&launch, sizeof launch));
  launch.block_size = 1025;
  REFUSED(swarmfit_simulation_new(model, facts.defaults, 1, &launch, &simulation), LAUNCH_SIZE, "1025");

  swarmfit_fit_options crossed;
  OK(swarmfit_fit_options_init(&crossed, sizeof crossed));
  crossed.lower = facts.upper, crossed.upper = facts.lower;
  REFUSED(swarmfit_fit_new(model, FORCE, SAMPLES, &crossed, &fit), CROSSED_BOUNDS, "kCaOn");
  EXPECT(!other && !simulation && !fit);
  OK(swarmfit_fit_free(NULL));
}

static void the_self_test_passes(void) {
  const char *text;
  OK(swarmfit_selftest(&text));
  EXPECT(strstr(text, "0 failed") && strchr(swarmfit_version(), '.'));
}

static int passed, failed, skipped;

static void report(const char *name, const char *where) {
  printf("test %s%s ... %s\n", where, name, broken ? "FAILED" : "ok");
  ++*(broken ? &failed : &passed);
  broken = 0;
}

static void run_on_both(const char *name, void (*test)(int32_t)) {
  test(SWARMFIT_DEVICE_CPU);
  report(name, "cpu::");
  swarmfit_machine machine;
  if (swarmfit_info(&machine, sizeof machine) != SWARMFIT_STATUS_OK) exit(1);
  const char *required = getenv("SWARMFIT_REQUIRE_GPU");
  // A GPU that is there but broken must fail.
  if (machine.gpu_status < SWARMFIT_STATUS_NO_DRIVER || machine.gpu_status > SWARMFIT_STATUS_NO_NVRTC) {
    test(SWARMFIT_DEVICE_GPU);
    report(name, "gpu::");
  } else if (required && !strcmp(required, "1")) {
    puts("SWARMFIT_REQUIRE_GPU is 1, and there is no usable GPU");
    broken = 1;
    report(name, "gpu::");
  } else {
    printf("test gpu::%s ... skipped (no usable GPU)\n", name);
    skipped++;
  }
}

#define RUN(test) (test(), report(#test, ""))
#define RUN_ON_BOTH(test) run_on_both(#test, test)

int main(void) {
  RUN(a_model_describes_itself);
  if (failed) return 1;  // the others use its model
  RUN(bad_input_is_refused_and_writes_nothing);
  RUN_ON_BOTH(a_simulation_reproduces_the_table);
  RUN_ON_BOTH(a_fit_is_the_same_run_whole_with_an_interrupt_or_by_hand);
  RUN_ON_BOTH(an_own_model_is_simulated_profiled_and_studied);
  RUN(an_own_model_takes_an_input_and_data);
  RUN(a_trace_is_read);
  RUN(the_self_test_passes);
  swarmfit_model_free(model);
  swarmfit_release();
  printf("C: %d passed, %d failed, %d skipped\n", passed, failed, skipped);
  return failed > 0;
}
