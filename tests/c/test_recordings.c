// Reading simulated recordings, through the header alone.
#include "check.h"

static const char *const FILE_NAME = "build/test_recordings.csv";

static int write_file(const char *text) {
  FILE *file = fopen(FILE_NAME, "w");
  return file && fputs(text, file) >= 0 && fclose(file) == 0;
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
  SUCCEEDS(swarmfit_trace_options_init(&options, offsetof(swarmfit_trace_options, keep_totals)));
  FAILS(swarmfit_trace_new(FILE_NAME, &options, &trace), TRACE_TIME_UNIT, "TimeUnit");
  options.time_unit = 1;
  SUCCEEDS(swarmfit_trace_new(FILE_NAME, &options, &trace));
  const char *untouched = "untouched";
  view.time_name = untouched;
  SUCCEEDS(swarmfit_trace_describe(trace, 0, &view, offsetof(swarmfit_trace_view, time_name)));
  CHECK(view.samples == 2 && view.sweeps == 1 && view.time_name == untouched);
  SUCCEEDS(swarmfit_trace_free(trace));
  return 0;
}

static int each_row_has_its_labels(void) {
  CHECK(write_file("genotype,curve,pCa,force\nwt,1,9,0\nwt,1,5,1\nko,2,9,0.1\n"));
  swarmfit_trace *trace;
  swarmfit_trace_view view;
  SUCCEEDS(swarmfit_trace_new(FILE_NAME, NULL, &trace));
  SUCCEEDS(swarmfit_trace_describe(trace, 0, &view, sizeof view));
  CHECK(view.channels == 1 && view.samples == 3 && view.times[1] == 5 && !strcmp(view.time_name, "pCa") && !view.start);
  CHECK(view.label_columns == 2 && !strcmp(view.label_names[1], "curve"));
  CHECK(!strcmp(view.labels[2], "ko") && !strcmp(view.labels[view.samples], "1"));
  SUCCEEDS(swarmfit_trace_free(trace));
  return 0;
}

static int events_are_one_channel_of_times(void) {
  swarmfit_trace_options options;
  swarmfit_trace *trace;
  swarmfit_trace_view view;
  const char *name = "Mark Time";
  SUCCEEDS(swarmfit_trace_options_init(&options, sizeof options));
  options.column_names = &name, options.column_count = 1;
  SUCCEEDS(swarmfit_trace_new("tests/data/recordings/pacer_marks.txt", &options, &trace));
  SUCCEEDS(swarmfit_trace_describe(trace, 0, &view, sizeof view));
  CHECK(view.channels == 1 && view.samples == 3 && view.times[2] == 2100 && view.values[0] == 100);
  FAILS(swarmfit_trace_describe(trace, 1, &view, sizeof view), BAD_VALUE, "channel");
  SUCCEEDS(swarmfit_trace_free(trace));
  return 0;
}

static int options_settle_dates_rows_and_totals(void) {
  CHECK(write_file("Date,01/03/2024,02/03/2024\nA,1,2\nB,3,4\nTotal,4,6\n"));
  swarmfit_trace_options options;
  swarmfit_trace *trace;
  swarmfit_trace_view view;
  SUCCEEDS(swarmfit_trace_options_init(&options, sizeof options));
  options.layout = "across";
  FAILS(swarmfit_trace_new(FILE_NAME, &options, &trace), BAD_VALUE, "'columns' or 'rows'");
  options.layout = "rows";
  FAILS(swarmfit_trace_new(FILE_NAME, &options, &trace), TRACE_FORMAT, "DateOrder");
  options.date_order = "dmy", options.keep_totals = 1;
  SUCCEEDS(swarmfit_trace_new(FILE_NAME, &options, &trace));
  SUCCEEDS(swarmfit_trace_describe(trace, 2, &view, sizeof view));
  CHECK(view.times[1] == 864e5 && view.values[1] == 6 && !strcmp(view.start, "01/03/2024") && !view.labels);
  SUCCEEDS(swarmfit_trace_free(trace));
  return 0;
}

int main(void) {
  RUN(a_file_is_read_with_its_options);
  RUN(options_of_the_first_size_still_work);
  RUN(each_row_has_its_labels);
  RUN(events_are_one_channel_of_times);
  RUN(options_settle_dates_rows_and_totals);
  remove(FILE_NAME);
  return summary();
}
