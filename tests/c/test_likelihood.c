// Fits by likelihood, to simulated counts of the telegraph model.
#include "check.h"

enum { CELLS = 300 };
static const uint64_t SEED = 1;
static const double TRUTH[3] = {0.6, 1.2, 30}, FIXED[3] = {0.6, 1.2, NAN}, TIME = 8;
static swarmfit_model *model;
static swarmfit_experiment experiment;
static swarmfit_fit_options options;
static double counts[CELLS];

static int the_cells_are_simulated(void) {
  const char *names[] = {"on", "off", "transcription"};
  const double lower[] = {0.1, 0.1, 1}, upper[] = {10, 10, 300};
  swarmfit_model_options settings;
  SUCCEEDS(swarmfit_model_options_init(&settings, sizeof settings));
  settings.parameters = 3, settings.names = names, settings.lower = lower, settings.upper = upper;
  settings.outputs = 1, settings.times = &TIME;
  SUCCEEDS(swarmfit_model_new("matlab/examples/models/telegraph.cu", &settings, &model));

  swarmfit_simulation_options running;
  swarmfit_simulation *simulation;
  swarmfit_simulation_view raw;
  SUCCEEDS(swarmfit_simulation_options_init(&running, sizeof running));
  running.raw = 1, running.repetitions = CELLS, running.seeds = &SEED, running.seed_count = 1;
  SUCCEEDS(swarmfit_simulation_new(model, TRUTH, 1, &running, &simulation));
  SUCCEEDS(swarmfit_simulation_describe(simulation, &raw, sizeof raw));
  memcpy(counts, raw.mean, sizeof counts);
  SUCCEEDS(swarmfit_simulation_free(simulation));
  SUCCEEDS(swarmfit_experiment_init(&experiment, sizeof experiment));
  experiment.model = model, experiment.data = counts;
  SUCCEEDS(swarmfit_fit_options_init(&options, sizeof options));
  options.fixed = FIXED, options.seed = &SEED, options.budget = 200000;
  return 0;
}

static int samples_give_an_interval_a_likelihood_and_a_histogram(void) {
  swarmfit_experiment samples = experiment;
  samples.count = CELLS, samples.observed = SWARMFIT_OBSERVED_SAMPLES;
  swarmfit_fit *fit;
  swarmfit_fit_view result;
  swarmfit_fit_curve_view curve;
  swarmfit_fit_histogram_view histogram;
  SUCCEEDS(swarmfit_fit_new_joint(&samples, 1, &options, &fit));
  SUCCEEDS(swarmfit_fit_run(fit));
  SUCCEEDS(swarmfit_fit_result(fit, &result, sizeof result));
  NEAR(result.x[2], 30, result.intervals[5] - result.intervals[4]);
  CHECK(result.standings[2] == SWARMFIT_STANDING_DETERMINED && result.p_value > 0.001);
  NEAR(result.aic, 2 - 2 * result.log_likelihood, 1e-9);
  SUCCEEDS(swarmfit_fit_curve(fit, 0, &curve, sizeof curve));
  CHECK(curve.samples == 1 && curve.histograms == 1 && isnan(curve.dispersions[0]));
  SUCCEEDS(swarmfit_fit_histogram(fit, 0, 0, &histogram, sizeof histogram));
  int zeros = 0;
  for (int cell = 0; cell < CELLS; cell++) zeros += counts[cell] == 0;
  CHECK(histogram.edges[0] == -0.5 && histogram.edges[1] == 0.5 && histogram.given_column == -1);
  NEAR(histogram.data[0], zeros / (double)CELLS, 1e-12);
  NEAR(histogram.model[0], histogram.data[0], 4 * sqrt(0.13 / CELLS));
  FAILS(swarmfit_fit_histogram(fit, 0, 1, &histogram, sizeof histogram), BAD_VALUE, "index");
  SUCCEEDS(swarmfit_fit_free(fit));
  return 0;
}

static int a_poisson_count_is_met_by_its_mean(void) {
  double count = 20;
  swarmfit_experiment one = experiment;
  one.data = &count, one.count = 1, one.noise = SWARMFIT_NOISE_POISSON, one.realizations = INFINITY;
  swarmfit_fit *fit;
  swarmfit_fit_view result;
  SUCCEEDS(swarmfit_fit_new_joint(&one, 1, &options, &fit));
  SUCCEEDS(swarmfit_fit_run(fit));
  SUCCEEDS(swarmfit_fit_result(fit, &result, sizeof result));
  NEAR(result.x[2], 60, 0.2 * 3 * sqrt(20));
  NEAR(result.log_likelihood, 20 * log(20) - 20 - lgamma(21), 0.05);
  SUCCEEDS(swarmfit_fit_free(fit));
  count = 2.5;
  FAILS(swarmfit_fit_new_joint(&one, 1, &options, &fit), BAD_VALUE, "row 1");
  one.noise = 7;
  FAILS(swarmfit_fit_new_joint(&one, 1, &options, &fit), BAD_VALUE, "noise");
  return 0;
}

int main(void) {
  RUN(the_cells_are_simulated);
  RUN(samples_give_an_interval_a_likelihood_and_a_histogram);
  RUN(a_poisson_count_is_met_by_its_mean);
  swarmfit_model_free(model);
  return summary();
}
