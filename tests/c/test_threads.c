// Several threads at once, on shared models, while one of them releases the library again and again.
#include <pthread.h>

#include "check.h"

enum { THREADS = 4, ROUNDS = 6, SAMPLES = 4, ROWS = 600 };
static const double TIMES[SAMPLES] = {10, 20, 40, 80}, DATA[SAMPLES] = {0.01, 0.02, 0.03, 0.02};
static swarmfit_model *filament, *own;
static double table[2 * ROWS];

typedef struct {
  uint64_t seed;
  int line;
  double found[5];
} Job;

static int simulate(const swarmfit_model *model, const double *point, const uint64_t *seed, double *found) {
  swarmfit_simulation_options options;
  swarmfit_simulation *simulation;
  swarmfit_simulation_view view;
  SUCCEEDS(swarmfit_simulation_options_init(&options, sizeof options));
  // A larger count replaces the pool that other threads are using.
  options.seeds = seed, options.repetitions = 200, options.threads = *seed + 1;
  SUCCEEDS(swarmfit_simulation_new(model, point, 1, &options, &simulation));
  SUCCEEDS(swarmfit_simulation_describe(simulation, &view, sizeof view));
  *found = view.mean[SAMPLES - 1];
  SUCCEEDS(swarmfit_simulation_free(simulation));
  return 0;
}

static int fit(const double *defaults, const uint64_t *seed, double *found) {
  double fixed[12];
  memcpy(fixed, defaults, sizeof fixed);
  fixed[5] = NAN;
  swarmfit_fit_options options;
  swarmfit_fit *handle;
  swarmfit_fit_view view;
  SUCCEEDS(swarmfit_fit_options_init(&options, sizeof options));
  options.fixed = fixed, options.seed = seed, options.swarm_size = 5, options.max_iterations = 2;
  options.repetitions = 16, options.final_repetitions = 64, options.intervals = 0;
  SUCCEEDS(swarmfit_fit_new(filament, DATA, SAMPLES, &options, &handle));
  SUCCEEDS(swarmfit_fit_run(handle));
  SUCCEEDS(swarmfit_fit_result(handle, &view, sizeof view));
  *found = view.cost;
  SUCCEEDS(swarmfit_fit_free(handle));
  return 0;
}

static int cluster_and_search(const uint64_t *seed, double *found) {
  const swarmfit_points x = {table, ROWS, 2, SWARMFIT_PRECISION_DOUBLE, 0};
  swarmfit_clusters_options options;
  swarmfit_clusters *clusters;
  swarmfit_clusters_view view;
  SUCCEEDS(swarmfit_clusters_options_init(&options, sizeof options));
  options.seed = seed;
  SUCCEEDS(swarmfit_clusters_new(&x, 20, &options, &clusters));
  SUCCEEDS(swarmfit_clusters_describe(clusters, &view, sizeof view));
  found[0] = *(const double *)view.centroids;
  SUCCEEDS(swarmfit_clusters_free(clusters));

  swarmfit_neighbors *neighbors;
  swarmfit_neighbors_view nearest;
  SUCCEEDS(swarmfit_neighbors_new(&x, &x, 5, NULL, &neighbors));
  SUCCEEDS(swarmfit_neighbors_describe(neighbors, &nearest, sizeof nearest));
  found[1] = ((const double *)nearest.distances)[5 * *seed + 4];
  SUCCEEDS(swarmfit_neighbors_free(neighbors));
  return 0;
}

static int one_round(uint64_t seed, double *found) {
  // The message of this thread's error must outlast all that the others do.
  char file[32];
  swarmfit_trace *trace;
  snprintf(file, sizeof file, "missing %d", (int)seed);
  FAILS(swarmfit_trace_new(file, NULL, &trace), FILE_ACCESS, file);

  swarmfit_model_view facts;
  const double point[] = {0.05, 0.5, 1};
  SUCCEEDS(swarmfit_model_describe(filament, &facts, sizeof facts));
  CHECK(!simulate(filament, facts.defaults, &seed, found) && !simulate(own, point, &seed, found + 1));
  if (seed == 0) SUCCEEDS(swarmfit_release());
  CHECK(!fit(facts.defaults, &seed, found + 2) && !cluster_and_search(&seed, found + 3));
  CHECK(strstr(swarmfit_last_error(), file));
  return 0;
}

static void *repeat(void *context) {
  Job *job = context;
  for (int round = 0; round < ROUNDS && !job->line; round++) {
    double found[5];
    job->line = one_round(job->seed, found);
    for (int k = 0; k < 5 && !job->line; k++) job->line = found[k] == job->found[k] ? 0 : __LINE__;
  }
  return NULL;
}

static int make_models(void) {
  swarmfit_filament_options small;
  SUCCEEDS(swarmfit_filament_options_init(&small, sizeof small));
  small.times = TIMES, small.time_count = SAMPLES, small.units = 4;
  SUCCEEDS(swarmfit_filament_new(&small, &filament));
  swarmfit_model_options options;
  const char *names[] = {"rate", "gain", "noise"};
  SUCCEEDS(swarmfit_model_options_init(&options, sizeof options));
  options.parameters = 3, options.names = names, options.outputs = SAMPLES, options.compile = SWARMFIT_COMPILE_GENERIC;
  options.input_samples = SAMPLES, options.input_channels = 1, options.input_times = TIMES, options.input_values = DATA;
  SUCCEEDS(swarmfit_model_new("matlab/examples/models/relax.cu", &options, &own));
  return 0;
}

static int threads_get_what_each_would_get_alone(void) {
  Job jobs[THREADS];
  pthread_t threads[THREADS];
  for (int k = 0; k < 2 * ROWS; k++) table[k] = sin(k * k);
  CHECK(!make_models());
  for (int k = 0; k < THREADS; k++) {
    jobs[k] = (Job){.seed = k};
    CHECK(!one_round(k, jobs[k].found));
  }
  for (int k = 0; k < THREADS; k++) CHECK(!pthread_create(&threads[k], NULL, repeat, &jobs[k]));
  for (int k = 0; k < THREADS; k++) CHECK(!pthread_join(threads[k], NULL));
  for (int k = 0; k < THREADS; k++) {
    if (jobs[k].line) return jobs[k].line;
  }
  SUCCEEDS(swarmfit_model_free(filament));
  SUCCEEDS(swarmfit_model_free(own));
  SUCCEEDS(swarmfit_release());
  return 0;
}

int main(void) {
  RUN(threads_get_what_each_would_get_alone);
  return summary();
}
