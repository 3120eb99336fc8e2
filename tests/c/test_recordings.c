// Reading, averaging and measuring simulated recordings, through the header alone.
#include "check.h"

static const char *const FILE_NAME = "build/test_recordings.csv";
static const double PI = 3.14159265358979323846;

static int write_file(const char *text) {
  FILE *file = fopen(FILE_NAME, "w");
  return file && fputs(text, file) >= 0 && fclose(file) == 0;
}

// Half a cosine up for 100 ms, and half a cosine down for 300.
static double twitch(double age) {
  return age < 0 || age > 400 ? 0 : (1 - cos(PI * (age < 100 ? age / 100 : 1 + (age - 100) / 300))) / 2;
}

static int a_file_is_read_with_its_options(void) {
  CHECK(write_file("Cell 3\nZeit (s);Kraft;R\n0;1,5;1\n0,002;2,5;2\n\n0;3,5;2\n0,002;4,5;1\n"));
  swarmfit_trace_options options;
  swarmfit_trace *trace = NULL;
  swarmfit_trace_view view;
  SUCCEEDS(swarmfit_trace_options_init(&options, sizeof options));
  FAILS(swarmfit_trace_new(FILE_NAME, &options, &trace), TRACE_FORMAT, "line 6");
  const char *name = "r";
  const double dye[] = {0.5, 3, 0.2, 5};
  options.sweep = 2, options.column_names = &name, options.column_count = 1, options.calibration = dye;
  SUCCEEDS(swarmfit_trace_new(FILE_NAME, &options, &trace));
  SUCCEEDS(swarmfit_trace_describe(trace, 0, &view, sizeof view));
  CHECK(view.channels == 1 && view.sweeps == 2 && view.times[1] == 2 && !strcmp(view.name, "R (uM)"));
  CHECK(view.values[0] == 1.5 && view.values[1] == 0.25 && !*swarmfit_last_warning());
  SUCCEEDS(swarmfit_trace_free(trace));

  CHECK(write_file("100,5\n900,5\n"));
  const uint64_t first = 1;
  SUCCEEDS(swarmfit_trace_options_init(&options, sizeof options));
  options.sample_rate = 100, options.calcium_unit = "nM", options.decimal = ";";
  options.columns = &first, options.column_count = 1;
  FAILS(swarmfit_trace_new(FILE_NAME, &options, &trace), BAD_VALUE, "decimal");
  options.decimal = ",";
  SUCCEEDS(swarmfit_trace_new(FILE_NAME, &options, &trace));
  SUCCEEDS(swarmfit_trace_describe(trace, 0, &view, sizeof view));
  CHECK(view.times[1] == 10 && view.values[1] == 0.9005);
  SUCCEEDS(swarmfit_trace_free(trace));
  options.sheet_name = "Data";
  FAILS(swarmfit_trace_new(FILE_NAME, &options, &trace), BAD_VALUE, "xlsx");
  return 0;
}

static int options_of_the_first_size_still_work(void) {
  CHECK(write_file("0,1\n2,3\n"));
  swarmfit_trace_options options;
  swarmfit_trace *trace;
  swarmfit_trace_view view;
  memset(&options, 0xff, sizeof options);
  SUCCEEDS(swarmfit_trace_options_init(&options, offsetof(swarmfit_trace_options, sample_rate)));
  SUCCEEDS(swarmfit_trace_new(FILE_NAME, &options, &trace));
  CHECK(strstr(swarmfit_last_warning(), "inferred"));
  view.sweeps = 7;
  SUCCEEDS(swarmfit_trace_describe(trace, 0, &view, offsetof(swarmfit_trace_view, sweeps)));
  CHECK(view.samples == 2 && view.sweeps == 7);
  SUCCEEDS(swarmfit_trace_free(trace));
  return 0;
}

static int a_train_is_averaged_and_its_beat_measured(void) {
  enum { SAMPLES = 2400 };
  static double times[SAMPLES], values[SAMPLES];
  for (int k = 0; k < SAMPLES; k++) times[k] = 2 * k, values[k] = k / 1000.0 - 3 * twitch(fmod(2 * k, 800) - 200);
  swarmfit_beats_options options;
  swarmfit_beats *beats = NULL;
  swarmfit_beats_view view;
  SUCCEEDS(swarmfit_beats_options_init(&options, sizeof options));
  options.polarity = 3;
  FAILS(swarmfit_beats_new(times, values, SAMPLES, &options, &beats), BAD_VALUE, "polarity");
  FAILS(swarmfit_beats_new(times, NULL, SAMPLES, NULL, &beats), NULL_POINTER, "values");
  CHECK(!beats);
  SUCCEEDS(swarmfit_beats_new(times, values, SAMPLES, NULL, &beats));
  SUCCEEDS(swarmfit_beats_describe(beats, &view, sizeof view));
  CHECK(view.polarity == SWARMFIT_POLARITY_DOWN && view.beats == 5 && view.left_out == 1);
  NEAR(view.beat_times[1], 1050, 0.2);
  NEAR(view.period, 800, 0.1);
  SUCCEEDS(swarmfit_beats_free(beats));

  options.polarity = SWARMFIT_POLARITY_AUTO, options.period = 800, options.window[1] = 700;
  SUCCEEDS(swarmfit_beats_new(times, values, SAMPLES, &options, &beats));
  SUCCEEDS(swarmfit_beats_describe(beats, &view, sizeof view));
  CHECK(view.beats == 6 && view.samples == 351 && view.times[350] == 700 && view.standard_error[150] < 1e-9);
  NEAR(view.each[5 * 351 + 150] - view.each[5 * 351], 3, 1e-9);

  swarmfit_metrics_options given;
  swarmfit_twitch_metrics found;
  SUCCEEDS(swarmfit_metrics_options_init(&given, sizeof given));
  given.stimulus = 200;
  SUCCEEDS(swarmfit_metrics_twitch(view.times, view.mean, view.samples, &given, &found, sizeof found));
  NEAR(found.amplitude, 3, 1e-3);
  NEAR(found.time_to_peak, 100, 1);
  NEAR(found.rt50, 150, 1);
  NEAR(found.rt90, 300 * acos(-0.8) / PI, 1);
  FAILS(swarmfit_metrics_twitch(times, values, 350, NULL, NULL, sizeof found), NULL_POINTER, "metrics");
  SUCCEEDS(swarmfit_beats_free(beats));
  return 0;
}

static int a_hill_curve_is_fitted(void) {
  double pcas[9], forces[9];
  for (int k = 0; k < 9; k++) pcas[k] = 7 - k / 4.0, forces[k] = 2 + 40 / (1 + pow(10, 2.5 * (pcas[k] - 5.8)));
  swarmfit_pca_metrics found;
  SUCCEEDS(swarmfit_metrics_pca(pcas, forces, 9, NULL, &found, sizeof found));
  NEAR(found.pca50, 5.8, 1e-8);
  NEAR(found.hill, 2.5, 1e-7);
  NEAR(found.maximum, 42, 1e-6);
  FAILS(swarmfit_metrics_pca(pcas, forces, 3, NULL, &found, sizeof found), WRONG_SHAPE, "at least 4");
  return 0;
}

int main(void) {
  RUN(a_file_is_read_with_its_options);
  RUN(options_of_the_first_size_still_work);
  RUN(a_train_is_averaged_and_its_beat_measured);
  RUN(a_hill_curve_is_fitted);
  remove(FILE_NAME);
  return summary();
}
