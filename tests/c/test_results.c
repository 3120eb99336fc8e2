// What is done with a finished fit: its notes, predictions and tables. The data are simulated.
#include "check.h"

enum { LEVELS = 9, CA_ON = 0, CA_OFF = 1, G = 5 };
static const double PCA[LEVELS] = {7, 6.75, 6.5, 6.25, 6, 5.75, 5.5, 5.25, 5};
static swarmfit_model *model;
static swarmfit_fit *fit;
static double data[2][LEVELS];

// Force against pCa, of a wild type and of a mutant with half the g. It depends only on kCaOn over kCaOff.
static int a_fit_has_its_notes_and_bounds(void) {
  swarmfit_filament_options filament;
  SUCCEEDS(swarmfit_filament_options_init(&filament, sizeof filament));
  filament.protocol = SWARMFIT_PROTOCOL_PCA, filament.pca = PCA, filament.pca_count = LEVELS;
  SUCCEEDS(swarmfit_filament_new(&filament, &model));
  swarmfit_model_view facts;
  SUCCEEDS(swarmfit_model_describe(model, &facts, sizeof facts));
  double values[12], sigma = 0.002;
  memcpy(values, facts.defaults, sizeof values);
  swarmfit_experiment experiments[2];
  for (int k = 0; k < 2; k++, values[G] /= 2) {
    swarmfit_simulation *simulation;
    swarmfit_simulation_view view;
    SUCCEEDS(swarmfit_simulation_new(model, values, 1, NULL, &simulation));
    SUCCEEDS(swarmfit_simulation_describe(simulation, &view, sizeof view));
    memcpy(data[k], view.mean, sizeof data[k]);
    SUCCEEDS(swarmfit_simulation_free(simulation));
    SUCCEEDS(swarmfit_experiment_init(&experiments[k], sizeof *experiments));
    experiments[k].model = model, experiments[k].data = data[k], experiments[k].count = LEVELS;
    experiments[k].sigma = &sigma, experiments[k].sigma_count = 1, experiments[k].group = k ? "mutant" : "wt";
  }
  values[CA_ON] = values[CA_OFF] = values[G] = NAN;
  const uint8_t separate[12] = {[G] = 1};
  swarmfit_fit_options options;
  SUCCEEDS(swarmfit_fit_options_init(&options, sizeof options));
  options.fixed = values, options.separate = separate, options.seed = &(uint64_t){1};
  SUCCEEDS(swarmfit_fit_new_joint(experiments, 2, &options, &fit));
  SUCCEEDS(swarmfit_fit_run(fit));
  swarmfit_fit_view result;
  SUCCEEDS(swarmfit_fit_result(fit, &result, sizeof result));
  CHECK(result.note_count > 0 && strstr(result.notes[0], "not determined"));
  CHECK(result.lower[CA_ON] == facts.lower[CA_ON] && result.upper[2] == result.lower[2] && result.log10[CA_ON]);
  return 0;
}

static int a_prediction_gives_back_a_groups_curve_with_its_spread(void) {
  swarmfit_prediction_options options;
  swarmfit_prediction *prediction;
  swarmfit_prediction_view view;
  SUCCEEDS(swarmfit_prediction_options_init(&options, sizeof options));
  CHECK(swarmfit_prediction_new(fit, model, &options, &prediction) == SWARMFIT_STATUS_WRONG_COUNT);
  options.group = "mutant", options.spread = 2;
  CHECK(swarmfit_prediction_new(fit, model, &options, &prediction) == SWARMFIT_STATUS_BAD_VALUE);
  options.spread = 1;
  SUCCEEDS(swarmfit_prediction_new(fit, model, &options, &prediction));
  SUCCEEDS(swarmfit_prediction_describe(prediction, &view, sizeof view));
  CHECK(view.outputs == LEVELS && view.sets > 1 && view.set_x[G] == view.x[G]);
  NEAR(view.x[G], 0.03, 1e-3);
  for (int k = 0; k < LEVELS; k++) {
    NEAR(view.mean[k], data[1][k], 1e-3);
    CHECK(view.low[k] <= view.mean[k] && view.mean[k] <= view.high[k] && view.standard_error[k] == 0);
  }
  SUCCEEDS(swarmfit_prediction_free(prediction));
  return 0;
}

static int an_export_writes_the_tables_and_spares_other_files(void) {
  static char text[1 << 14];
  FILE *file = fopen("build/exported_sets.csv", "w");
  CHECK(file && fputs("a recording", file) >= 0 && !fclose(file));
  CHECK(swarmfit_fit_export(fit, "build/exported.csv", NULL, 0) == SWARMFIT_STATUS_FILE_EXISTS);
  SUCCEEDS(swarmfit_fit_export(fit, "build/exported.csv", NULL, 1));
  CHECK((file = fopen("build/exported_curves.csv", "r")) && fread(text, 1, sizeof text - 1, file) && !fclose(file));
  CHECK(strstr(text, "\n2,mutant,1,,5.25,") && strstr(text, ",0.002,"));
  CHECK(swarmfit_fit_export(fit, "build/exported.csv", "candidates", 0) == SWARMFIT_STATUS_BAD_VALUE);
  return 0;
}

int main(void) {
  RUN(a_fit_has_its_notes_and_bounds);
  RUN(a_prediction_gives_back_a_groups_curve_with_its_spread);
  RUN(an_export_writes_the_tables_and_spares_other_files);
  swarmfit_fit_free(fit);
  swarmfit_model_free(model);
  return summary();
}
