// Distances, neighbours, k-means and families through the header.
#include "check.h"

// (0, 0), (3, 4), (6, 8) and (6, 9), column after column.
static const double VALUES[] = {0, 3, 6, 6, 0, 4, 8, 9};
static const swarmfit_points X = {VALUES, 4, 2, SWARMFIT_PRECISION_DOUBLE, 0};

static int at_once(void *context) { return ++*(int *)context; }

static int distances_come_in_both_precisions(void) {
  const float origin[] = {0, 0}, values[] = {0, 3, 0, 4}, *nothing = NULL;
  const swarmfit_points x = {values, 2, 2, SWARMFIT_PRECISION_SINGLE, 0}, y = {origin, 1, 2, x.precision, 0};
  const swarmfit_points none = {nothing, 0, 2, x.precision, 0};
  float column[2];
  SUCCEEDS(swarmfit_distances_between(&x, &y, NULL, column));
  CHECK(column[0] == 0 && column[1] == 5);
  SUCCEEDS(swarmfit_distances_between(&x, &none, NULL, NULL));

  swarmfit_distance_options options;
  const double power = 1, expected[] = {7, 14, 15, 7, 8, 1};
  double pairs[6];
  SUCCEEDS(swarmfit_distance_options_init(&options, sizeof options));
  options.metric = SWARMFIT_METRIC_MINKOWSKI;
  options.parameter = &power;
  SUCCEEDS(swarmfit_distances_within(&X, &options, pairs));
  CHECK(memcmp(pairs, expected, sizeof pairs) == 0);

  options.metric = SWARMFIT_METRIC_COSINE;
  options.parameter = NULL;
  SUCCEEDS(swarmfit_distances_within(&X, &options, pairs));
  CHECK(isnan(pairs[0]) && pairs[3] == 0 && strstr(swarmfit_last_warning(), "all zeros"));
  return 0;
}

static int neighbours_come_with_their_ties(void) {
  const double values[] = {1.5, 7, 2, 9};
  const swarmfit_points y = {values, 2, 2, SWARMFIT_PRECISION_DOUBLE, 0};
  swarmfit_distance_options options;
  swarmfit_neighbors *neighbors;
  swarmfit_neighbors_view view;
  SUCCEEDS(swarmfit_distance_options_init(&options, sizeof options));
  for (uint64_t ties = 0; ties < 2; ties++) {
    options.include_ties = (int32_t)ties;
    SUCCEEDS(swarmfit_neighbors_new(&X, &y, 1, &options, &neighbors));
    SUCCEEDS(swarmfit_neighbors_describe(neighbors, &view, sizeof view));
    const double *distances = view.distances;
    CHECK(view.queries == 2 && view.starts[1] == 1 + ties && view.starts[2] == 2 + ties);
    CHECK(view.rows[ties] == ties && distances[ties] == 2.5 && view.rows[1 + ties] == 3 && distances[1 + ties] == 1);
    CHECK(view.device == SWARMFIT_DEVICE_CPU);
    SUCCEEDS(swarmfit_neighbors_free(neighbors));
  }
  return 0;
}

static int clusters_follow_their_start_or_their_seed(void) {
  const double start[] = {0, 7, 0, 9}, centroids[] = {1.5, 6, 2, 8.5};
  const uint64_t seed = 5;
  double all[8];
  swarmfit_clusters_options options;
  swarmfit_clusters *clusters;
  swarmfit_clusters_view view;
  SUCCEEDS(swarmfit_clusters_options_init(&options, sizeof options));
  options.start_centroids = start;
  options.distances = all;
  SUCCEEDS(swarmfit_clusters_new(&X, 2, &options, &clusters));
  SUCCEEDS(swarmfit_clusters_describe(clusters, &view, sizeof view));
  CHECK(view.labels[1] == 0 && view.labels[2] == 1 && memcmp(view.centroids, centroids, sizeof centroids) == 0);
  CHECK(((const double *)view.sums)[0] == 12.5 && view.totals[0] == 13 && all[0] == 6.25 && all[7] == 0.25);
  SUCCEEDS(swarmfit_clusters_free(clusters));

  options.start_centroids = NULL;
  options.distances = NULL;
  options.seed = &seed;
  options.replicates = 3;
  options.log = SWARMFIT_CLUSTER_LOG_FINAL;
  SUCCEEDS(swarmfit_clusters_new(&X, 3, &options, &clusters));
  SUCCEEDS(swarmfit_clusters_describe(clusters, &view, sizeof view));
  CHECK(view.converged && view.seed == 5 && view.labels[2] == view.labels[3] && strstr(view.log, "Replicate 3"));
  SUCCEEDS(swarmfit_clusters_free(clusters));
  return 0;
}

static int families_are_sorted_by_cost(void) {
  const double sets[] = {0.1, 0.9, 0.12}, costs[] = {2, 1, 3}, lower = 0, upper = 1;
  const char *name = "rate";
  swarmfit_families_options options;
  swarmfit_families *families;
  swarmfit_families_view view;
  SUCCEEDS(swarmfit_families_options_init(&options, sizeof options));
  options.lower = &lower;
  options.upper = &upper;
  options.names = &name;
  SUCCEEDS(swarmfit_families_new(sets, costs, 3, 1, &options, &families));
  SUCCEEDS(swarmfit_families_describe(families, &view, sizeof view));
  CHECK(view.count == 2 && view.best[0] == 1 && view.labels[2] == 1 && view.tight && strstr(view.summary, "rate"));
  NEAR(view.separations[0], 0.8, 1e-15);
  SUCCEEDS(swarmfit_families_free(families));
  FAILS(swarmfit_families_new(sets, costs, 0, 1, NULL, &families), BAD_VALUE, "good sets");
  return 0;
}

static int mistakes_are_errors(void) {
  double out[16];
  int polls = 0;
  swarmfit_points y = X;
  swarmfit_distance_options options;
  swarmfit_clusters *clusters;
  swarmfit_neighbors *neighbors;
  FAILS(swarmfit_distances_between(&X, NULL, NULL, out), NULL_POINTER, "y must");
  FAILS(swarmfit_distances_between(&X, &X, NULL, NULL), NULL_POINTER, "distances must");
  FAILS(swarmfit_neighbors_new(&X, &X, 0, NULL, &neighbors), BAD_VALUE, "K must");
  FAILS(swarmfit_clusters_new(&X, UINT64_MAX, NULL, &clusters), BAD_VALUE, "k must");
  y.columns = 1;
  FAILS(swarmfit_distances_between(&X, &y, NULL, out), WRONG_SHAPE, "2 columns");
  y.rows = UINT64_MAX;
  FAILS(swarmfit_distances_within(&y, NULL, out), TOO_LARGE, "rows of x");
  y.precision = SWARMFIT_PRECISION_SINGLE;
  FAILS(swarmfit_distances_between(&X, &y, NULL, out), WRONG_CLASS, "precision of y");

  SUCCEEDS(swarmfit_distance_options_init(&options, sizeof options));
  options.metric = 12;
  FAILS(swarmfit_distances_within(&X, &options, out), BAD_VALUE, "metric");
  options.metric = SWARMFIT_METRIC_CITYBLOCK;
  options.interrupted = at_once;
  options.context = &polls;
  FAILS(swarmfit_distances_within(&X, &options, out), INTERRUPTED, "interrupted");
  CHECK(polls == 1);
  return 0;
}

int main(void) {
  RUN(distances_come_in_both_precisions);
  RUN(neighbours_come_with_their_ties);
  RUN(clusters_follow_their_start_or_their_seed);
  RUN(families_are_sorted_by_cost);
  RUN(mistakes_are_errors);
  return summary();
}
