// Averaging and measuring simulated recordings, through the header alone.
#include "check.h"

static const double PI = 3.14159265358979323846;

// Half a cosine up for 100 ms, and half a cosine down for 300.
static double twitch(double age) {
  return age < 0 || age > 400 ? 0 : (1 - cos(PI * (age < 100 ? age / 100 : 1 + (age - 100) / 300))) / 2;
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

static int a_spoiled_train_says_what_was_left_out(void) {
  enum { SAMPLES = 4100 };
  static double times[SAMPLES], values[SAMPLES];
  for (int k = 0; k < SAMPLES; k++) {
    // Every second beat is half as high, and the fifth is missed.
    int beat = 2 * k / 800;
    times[k] = 2 * k, values[k] = 20 + (beat == 4 ? 0 : beat % 2 ? 0.5 : 1) * twitch(fmod(2 * k, 800) - 200);
  }
  values[1000] = 0;
  swarmfit_beats *beats = NULL;
  swarmfit_beats_view view;
  SUCCEEDS(swarmfit_beats_new(times, values, SAMPLES, NULL, &beats));
  CHECK(strstr(swarmfit_last_warning(), "a missed beat at") && strstr(swarmfit_last_warning(), "alternate"));
  SUCCEEDS(swarmfit_beats_describe(beats, &view, sizeof view));
  CHECK(view.beats == 9 && view.left_out == 1 && view.left_out_beats[0].fault == SWARMFIT_BEAT_FAULT_MISSED);
  NEAR(view.left_out_beats[0].time, 3450, 1);
  CHECK(view.bad_stretch_count == 1 && view.bad_stretches[0].fault == SWARMFIT_SAMPLE_FAULT_OUTLIER);
  CHECK(view.bad_stretches[0].start == 2000 && view.bad_stretches[0].end == 2000);
  NEAR(view.alternans, 0.5, 0.01);
  NEAR(view.amplitudes[1], 0.5, 0.01);

  // A program that was built before the view grew gets only the fields that it knows.
  view.alternans = 7;
  SUCCEEDS(swarmfit_beats_describe(beats, &view, offsetof(swarmfit_beats_view, left_out_beats)));
  CHECK(view.beats == 9 && view.alternans == 7);
  SUCCEEDS(swarmfit_beats_free(beats));

  swarmfit_twitch_metrics found;
  SUCCEEDS(swarmfit_metrics_twitch(times + 800, values + 800, 400, NULL, &found, sizeof found));
  CHECK(found.left_out == 1 && strstr(swarmfit_last_warning(), "at 2000 ms"));
  NEAR(found.rt50, 150, 1);
  found.left_out = 7;
  SUCCEEDS(swarmfit_metrics_twitch(times, values, 400, NULL, &found, offsetof(swarmfit_twitch_metrics, left_out)));
  CHECK(found.left_out == 7);
  return 0;
}

static int noise_alone_is_not_measured(void) {
  enum { SAMPLES = 500 };
  double times[SAMPLES], values[SAMPLES];
  for (int k = 0; k < SAMPLES; k++) times[k] = 4 * k, values[k] = sin((double)k * k);
  swarmfit_beats *beats = NULL;
  swarmfit_twitch_metrics found;
  FAILS(swarmfit_beats_new(times, values, SAMPLES, NULL, &beats), UNMEASURABLE, "No beat stands clear");
  FAILS(swarmfit_metrics_twitch(times, values, SAMPLES, NULL, &found, sizeof found), UNMEASURABLE, "No twitch stands");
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
  forces[7] = 0;
  SUCCEEDS(swarmfit_metrics_pca(pcas, forces, 9, NULL, &found, sizeof found));
  CHECK(found.left_out == 1 && strstr(swarmfit_last_warning(), "at pCa 5.25"));
  NEAR(found.pca50, 5.8, 1e-8);
  FAILS(swarmfit_metrics_pca(pcas, forces, 3, NULL, &found, sizeof found), WRONG_SHAPE, "at least 4");
  return 0;
}

int main(void) {
  RUN(a_train_is_averaged_and_its_beat_measured);
  RUN(a_spoiled_train_says_what_was_left_out);
  RUN(noise_alone_is_not_measured);
  RUN(a_hill_curve_is_fitted);
  return summary();
}
