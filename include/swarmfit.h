// swarmfit: fits stochastic simulations to measurements. See docs/c.md.
//
// Errors    A call returns a swarmfit_status, and swarmfit_last_error() then has the message. Outputs are written
//           only on success. A NULL where a pointer is needed is an error, not a crash.
// Handles   What a _new call makes, its _free call frees. Freeing NULL is allowed. Inputs are copied.
// Options   Fill them with their _init call and sizeof, then change what you need. NULL gives the defaults.
// Views     Pass their sizeof. Their pointers belong to the handle, and live as long as it unless they say otherwise.
// Threads   Any thread may call. One fit or swarm serves one thread at a time.

#ifndef SWARMFIT_H
#define SWARMFIT_H

// Written by cbindgen. Do not edit; run `make header`.

#include <stddef.h>
#include <stdint.h>

// What a call returns. The numbers never change.
typedef enum swarmfit_status {
  SWARMFIT_STATUS_OK = 0,
  SWARMFIT_STATUS_WRONG_CLASS = 1,
  SWARMFIT_STATUS_WRONG_SHAPE = 2,
  SWARMFIT_STATUS_WRONG_COUNT = 3,
  SWARMFIT_STATUS_BAD_VALUE = 4,
  SWARMFIT_STATUS_TIME_NOT_INCREASING = 5,
  SWARMFIT_STATUS_CROSSED_BOUNDS = 6,
  SWARMFIT_STATUS_TOO_LARGE = 7,
  SWARMFIT_STATUS_NULL_POINTER = 8,
  SWARMFIT_STATUS_UNKNOWN_OPTION = 20,
  SWARMFIT_STATUS_UNSUPPORTED_OPTION = 21,
  SWARMFIT_STATUS_LAUNCH_SIZE = 22,
  SWARMFIT_STATUS_BAD_MODEL = 23,
  SWARMFIT_STATUS_CALL_ORDER = 24,
  SWARMFIT_STATUS_BAD_COST = 25,
  SWARMFIT_STATUS_MODEL_COMPILE = 26,
  SWARMFIT_STATUS_NO_COMPILER = 27,
  SWARMFIT_STATUS_MODEL_INDEX = 28,
  SWARMFIT_STATUS_FILE_ACCESS = 40,
  SWARMFIT_STATUS_TRACE_FORMAT = 41,
  SWARMFIT_STATUS_NO_DRIVER = 60,
  SWARMFIT_STATUS_NO_DEVICE = 61,
  SWARMFIT_STATUS_GPU_TOO_OLD = 62,
  SWARMFIT_STATUS_NO_NVRTC = 63,
  SWARMFIT_STATUS_COMPILE = 64,
  SWARMFIT_STATUS_GPU_MEMORY = 65,
  SWARMFIT_STATUS_CUDA = 66,
  SWARMFIT_STATUS_FORKED = 67,
  SWARMFIT_STATUS_HOST_MEMORY = 80,
  SWARMFIT_STATUS_INTERRUPTED = 81,
  SWARMFIT_STATUS_INTERNAL = 82,
  SWARMFIT_STATUS_SELF_TEST = 83,
} swarmfit_status;

// What a timing varies. The numbers never change.
typedef enum swarmfit_sweep {
  // The batch size, in the shape that the library picks.
  SWARMFIT_SWEEP_BATCH = 0,
  // The batch size, with a stream for each particle.
  SWARMFIT_SWEEP_STREAMS = 1,
  SWARMFIT_SWEEP_BLOCK_SIZE = 2,
  SWARMFIT_SWEEP_THREADS = 3,
  // Nothing: the library's own shape, timed beside the block sizes or threads.
  SWARMFIT_SWEEP_PICKED = 4,
} swarmfit_sweep;

typedef enum swarmfit_device {
  // The GPU if it is usable.
  SWARMFIT_DEVICE_AUTO = 0,
  SWARMFIT_DEVICE_CPU = 1,
  SWARMFIT_DEVICE_GPU = 2,
} swarmfit_device;

typedef enum swarmfit_start {
  // An exact sample of the steady state at the first calcium level.
  SWARMFIT_START_STEADY = 0,
  // All units blocked and without calcium.
  SWARMFIT_START_BLOCKED = 1,
} swarmfit_start;

typedef enum swarmfit_method {
  SWARMFIT_METHOD_EXACT = 0,
  SWARMFIT_METHOD_FIXED_STEP = 1,
} swarmfit_method;

// Why a particle has no result. The numbers never change.
typedef enum swarmfit_failure {
  // It has a result.
  SWARMFIT_FAILURE_NONE = 0,
  // Its work passed MaxEvents.
  SWARMFIT_FAILURE_WORK_LIMIT = 1,
  // With the fixed step, a rate times the step passes 1.
  SWARMFIT_FAILURE_STEP_TOO_LONG = 2,
  // Rates of zero leave no single steady state to start from.
  SWARMFIT_FAILURE_NO_STEADY_STATE = 3,
  // A rate passes 1e12 a ms, or calcium binding 1e5.
  SWARMFIT_FAILURE_RATE_OVERFLOW = 4,
  // A repetition recorded a NaN or an infinity.
  SWARMFIT_FAILURE_NOT_FINITE = 5,
  // A sampler was given a rate, mean, count or chance that it cannot use.
  SWARMFIT_FAILURE_BAD_DRAW = 6,
  // A lattice's rates or states are not valid.
  SWARMFIT_FAILURE_BAD_LATTICE = 7,
  // An integer was divided by zero. Only the CPU notices.
  SWARMFIT_FAILURE_DIVISION_BY_ZERO = 8,
} swarmfit_failure;

// Why a fit ended. The numbers are its exit flag.
typedef enum swarmfit_exit {
  // All parameters were fixed, so the one point was measured.
  SWARMFIT_EXIT_NOTHING_TO_SEARCH = 1,
  SWARMFIT_EXIT_MAX_ITERATIONS = 0,
  // No point had a finite cost, and the result's numbers are NaN.
  SWARMFIT_EXIT_NO_FINITE_COST = -2,
  SWARMFIT_EXIT_MAX_TIME = -5,
} swarmfit_exit;

// How a program's sizes reach it. All give the same bits.
typedef enum swarmfit_compile {
  // What the variable SWARMFIT_COMPILE says, or else hybrid.
  SWARMFIT_COMPILE_DEFAULT = 0,
  // Sizes are constants, so each size has a build of its own.
  SWARMFIT_COMPILE_SPECIALIZED = 1,
  // Sizes are passed at run time, so one build serves all.
  SWARMFIT_COMPILE_GENERIC = 2,
  // Generic at first, and specialized for sizes that run often.
  SWARMFIT_COMPILE_HYBRID = 3,
} swarmfit_compile;

// The type of `real`.
typedef enum swarmfit_precision {
  SWARMFIT_PRECISION_SINGLE = 0,
  SWARMFIT_PRECISION_DOUBLE = 1,
} swarmfit_precision;

// A fit. Run it whole, step it, or ask, simulate and tell yourself.
typedef struct swarmfit_fit swarmfit_fit;

// A model. Several threads may use one at once.
typedef struct swarmfit_model swarmfit_model;

// A model's speed in several launch shapes.
typedef struct swarmfit_profile swarmfit_profile;

// A model's output and noise at several numbers of repetitions.
typedef struct swarmfit_resolution swarmfit_resolution;

// The results of a batch.
typedef struct swarmfit_simulation swarmfit_simulation;

// A search: ask for points, evaluate them, tell their costs, and repeat.
typedef struct swarmfit_swarm swarmfit_swarm;

// A recording.
typedef struct swarmfit_trace swarmfit_trace;

// The cost of one prediction, after scale, offset and delay. It must not use the fit that calls it.
typedef double (*swarmfit_cost_callback)(const double *prediction, const double *data, uint64_t count, void *context);

// Each move is v = constriction * (inertia * v + self_weight * r1 * (own best - x) + social_weight * r2 * (best - x)).
typedef struct swarmfit_swarm_options {
  size_t size;
  // 0 gives the default, which in a fit suits the problem and the device.
  uint64_t swarm_size;
  // Times that the whole swarm is evaluated. 0 gives the default likewise.
  uint64_t iterations;
  double constriction;
  // The inertia falls linearly from the first move to the last.
  double first_inertia;
  double last_inertia;
  double self_weight;
  double social_weight;
  // As a share of each parameter's range.
  double velocity_limit;
} swarmfit_swarm_options;

// Polled on the calling thread during long work. Nonzero stops it with SWARMFIT_STATUS_INTERRUPTED.
// It must not call swarmfit.
typedef int (*swarmfit_interrupt_callback)(void *context);

// The options of swarmfit.fit.
typedef struct swarmfit_fit_options {
  size_t size;
  // These four are NULL, or have a value for each parameter.
  const double *lower;
  const double *upper;
  // NaN leaves a parameter free.
  const double *fixed;
  const uint8_t *log10;
  // data(t) = scale * y(t - delay) + offset. Each is {low, high}: equal ends fix it, and
  // {-INFINITY, INFINITY} is the 'fit' of swarmfit.fit.
  double scale[2];
  double offset[2];
  double delay[2];
  // NULL gives the RMS of the residuals.
  swarmfit_cost_callback cost;
  // NULL gives the defaults.
  const struct swarmfit_swarm_options *swarm;
  // The share of the swarm whose best points are scored again in each iteration.
  double rescore;
  // 0 gives each of these two its default for the device.
  uint64_t repetitions;
  uint64_t final_repetitions;
  uint64_t first_repetition;
  // In seconds.
  double max_time;
  // NULL draws one from the operating system.
  const uint64_t *seed;
  // These four are as in swarmfit_simulation_options.
  int32_t device;
  uint64_t block_size;
  uint64_t streams;
  uint64_t threads;
  // NULL, or a file to which each particle of each iteration is appended.
  const char *log;
  swarmfit_interrupt_callback interrupted;
  // Passed to both callbacks. It must live as long as the fit.
  void *context;
} swarmfit_fit_options;

// What a fit wants simulated. It is valid until the next tell or step.
typedef struct swarmfit_fit_request {
  size_t size;
  // With a delay, this model's outputs are not at the data's times.
  const struct swarmfit_model *model;
  // 0 when the fit has finished.
  uint64_t particles;
  const double *points;
  const uint64_t *seeds;
  uint64_t seed_count;
  uint64_t first_repetition;
  uint64_t repetitions;
  // The swarmfit_device that the fit settled on.
  int32_t device;
} swarmfit_fit_request;

// It is valid until the next call with this fit.
typedef struct swarmfit_fit_state {
  size_t size;
  // Nonzero once there is a result.
  int32_t finished;
  uint64_t iteration;
  uint64_t iterations;
  // The lowest seen. Luck flatters it.
  double best_cost;
  double seconds;
  // NaN before the first iteration has ended.
  double seconds_left;
  // The same in words.
  const char *line;
} swarmfit_fit_state;

// The fields of swarmfit.fit's result.
typedef struct swarmfit_fit_view {
  size_t size;
  // The length of x.
  uint64_t parameters;
  const double *x;
  // Measured with fresh seeds.
  double cost;
  double cost_se;
  double scale;
  double offset;
  double delay;
  // The length of the next two, and of the data.
  uint64_t samples;
  const double *prediction;
  const double *prediction_se;
  // The length of history.
  uint64_t iterations;
  const double *history;
  double failed_fraction;
  double events;
  uint64_t swarm_size;
  uint64_t repetitions;
  uint64_t final_repetitions;
  uint64_t seed;
  double seconds;
  // A swarmfit_device.
  int32_t device;
  // A swarmfit_exit.
  int32_t exit_flag;
  const char *message;
  // The result in words, by parameter name.
  const char *summary;
} swarmfit_fit_view;

// The options of swarmfit.filament. Times are in ms and calcium in micromolar.
typedef struct swarmfit_filament_options {
  size_t size;
  // NULL for both gives the test transient.
  const double *calcium_times;
  const double *calcium_levels;
  uint64_t calcium_count;
  // Of the outputs. NULL gives the calcium's own.
  const double *times;
  uint64_t time_count;
  uint64_t units;
  // A swarmfit_start.
  int32_t start;
  // A swarmfit_method.
  int32_t method;
  double step;
  double max_events;
  // A swarmfit_compile.
  int32_t compile;
} swarmfit_filament_options;

typedef struct swarmfit_model_view {
  size_t size;
  // The length of the next five.
  uint64_t parameters;
  const char *const *names;
  const double *defaults;
  const double *lower;
  const double *upper;
  // 1 where a fit searches on a logarithmic scale.
  const uint8_t *log10;
  // The length of times.
  uint64_t outputs;
  const double *times;
  uint64_t channels;
} swarmfit_model_view;

// The options of swarmfit.profile. A NULL list, or 0 particles, takes its default for the device.
typedef struct swarmfit_profile_options {
  size_t size;
  uint64_t repetitions;
  const uint64_t *batch_sizes;
  uint64_t batch_size_count;
  // The batch size at which block sizes or threads are swept.
  uint64_t particles;
  const uint64_t *block_sizes;
  uint64_t block_size_count;
  const uint64_t *threads;
  uint64_t thread_count;
  // NULL draws one from the operating system.
  const uint64_t *seed;
  // A swarmfit_device.
  int32_t device;
  swarmfit_interrupt_callback interrupted;
  void *context;
} swarmfit_profile_options;

// One launch shape's speed. What does not apply to the device is 0.
typedef struct swarmfit_timing {
  enum swarmfit_sweep sweep;
  uint64_t particles;
  // As it ran: a block that does not fit is made smaller.
  uint64_t block_size;
  // 0 for one launch.
  uint64_t streams;
  uint64_t threads;
  // For each particle: the median of whole calls.
  double seconds;
  // The share of a multiprocessor's threads that the kernel can fill.
  double occupancy;
} swarmfit_timing;

// One particle's launch on a stream, in seconds from the first.
typedef struct swarmfit_interval {
  // Counted from 0.
  uint64_t stream;
  double start;
  double end;
} swarmfit_interval;

typedef struct swarmfit_profile_view {
  size_t size;
  uint64_t timing_count;
  const struct swarmfit_timing *timings;
  // Two of the timings: the library's own shape, and the fastest block size or number of threads.
  const struct swarmfit_timing *picked;
  const struct swarmfit_timing *best;
  // These three are 0 on the CPU.
  uint64_t registers;
  uint64_t multiprocessors;
  uint64_t interval_count;
  const struct swarmfit_interval *timeline;
  // The table that swarmfit.profile prints.
  const char *text;
  // A swarmfit_device.
  int32_t device;
} swarmfit_profile_view;

// The options of swarmfit.resolution.
typedef struct swarmfit_resolution_options {
  size_t size;
  // NULL gives 1, 16, 128, 512 and 8192.
  const uint64_t *repetitions;
  uint64_t repetition_count;
  // In the output's units: one, or one for each channel. NULL gives 1% of each channel's largest mean.
  const double *tolerance;
  uint64_t tolerance_count;
  // NULL draws one from the operating system.
  const uint64_t *seed;
  // A swarmfit_device.
  int32_t device;
  // 0 leaves each of these three to the library.
  uint64_t block_size;
  uint64_t streams;
  uint64_t threads;
  swarmfit_interrupt_callback interrupted;
  void *context;
} swarmfit_resolution_options;

typedef struct swarmfit_resolution_view {
  size_t size;
  // The length of repetitions, which rise.
  uint64_t runs;
  const uint64_t *repetitions;
  // These two hold one run after another, each laid out as a simulation's particle is.
  const double *mean;
  const double *standard_error;
  // For one run after another, each channel's largest standard error.
  const double *noise;
  // For each channel.
  const double *tolerance;
  // The fewest repetitions that meet the tolerance. It may be infinite.
  double needed;
  uint64_t seed;
  // The table that swarmfit.resolution prints.
  const char *text;
  // A swarmfit_device.
  int32_t device;
} swarmfit_resolution_view;

// The options of swarmfit.simulate.
typedef struct swarmfit_simulation_options {
  size_t size;
  uint64_t repetitions;
  uint64_t first_repetition;
  // One seed, or one for each particle. NULL draws one from the operating system.
  const uint64_t *seeds;
  uint64_t seed_count;
  // A swarmfit_device.
  int32_t device;
  // 0 leaves each of these three to the library.
  uint64_t block_size;
  uint64_t streams;
  uint64_t threads;
  swarmfit_interrupt_callback interrupted;
  void *context;
} swarmfit_simulation_options;

// All numbers of a failed particle are NaN.
typedef struct swarmfit_simulation_view {
  size_t size;
  uint64_t particles;
  // Of all channels: those of the first, then those of the second, and so on.
  uint64_t outputs;
  // These three hold the outputs of one particle after another.
  const double *mean;
  const double *standard_error;
  // Of one repetition.
  const double *variance;
  // A swarmfit_failure for each particle.
  const int32_t *failures;
  // Each particle's work, as max_events counts it.
  const double *events;
  // As given or drawn.
  const uint64_t *seeds;
  uint64_t seed_count;
  // The swarmfit_device that ran it.
  int32_t device;
  // The swarmfit_compile of the code that ran: specialized, generic, or default where it is built in.
  int32_t build;
  double compile_seconds;
} swarmfit_simulation_view;

typedef struct swarmfit_machine {
  size_t size;
  // The swarmfit_device that SWARMFIT_DEVICE_AUTO means here.
  int32_t device;
  // The swarmfit_status that asking for the GPU would give.
  int32_t gpu_status;
  uint64_t threads;
  // These two are 0 without a usable GPU.
  uint64_t multiprocessors;
  uint64_t gpu_memory;
  // What swarmfit.info prints. It is valid until this thread's next info or self-test.
  const char *text;
} swarmfit_machine;

// The options of swarmfit.readtrace.
typedef struct swarmfit_trace_options {
  size_t size;
  // The ms in one of the file's units, such as 1000 for seconds. 0 takes it from the header, or else is 1.
  double time_unit;
} swarmfit_trace_options;

typedef struct swarmfit_trace_view {
  size_t size;
  // Those of values, without the time.
  uint64_t channels;
  // The length of the next two.
  uint64_t samples;
  // In ms.
  const double *times;
  // NaN is a missing value.
  const double *values;
  // The channel's title, or NULL without a header.
  const char *name;
  // The ms in one of the file's units.
  double time_unit;
} swarmfit_trace_view;

// The options of swarmfit.model. The parameters' names and the outputs have no default.
typedef struct swarmfit_model_options {
  size_t size;
  // The length of the next five, of which all but the names may be NULL.
  uint64_t parameters;
  const char *const *names;
  const double *defaults;
  const double *lower;
  const double *upper;
  const uint8_t *log10;
  // The length of times. 0 gives the input's times.
  uint64_t outputs;
  // NULL gives 0, 1, 2 and so on.
  const double *times;
  uint64_t channels;
  // input_values holds input_samples for one channel after another.
  uint64_t input_samples;
  uint64_t input_channels;
  const double *input_times;
  const double *input_values;
  // The length of the next two: the constant arrays, and their lengths.
  uint64_t arrays;
  const double *const *data;
  const uint64_t *data_lengths;
  // Macros, each as "NAME=text", or as "NAME" for 1.
  uint64_t define_count;
  const char *const *defines;
  double max_events;
  // A swarmfit_precision.
  int32_t precision;
  // A swarmfit_compile.
  int32_t compile;
  // The swarmfit_device to compile for at once. The model runs on either.
  int32_t device;
} swarmfit_model_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message of this thread's last failed call. It stays valid until another fails.
const char *swarmfit_last_error(void);

// The warnings, a line each, of this thread's last call that can warn; usually "".
const char *swarmfit_last_warning(void);

// `data` has a value for each of the model's times, one channel after another, and NaN for a missing one.
enum swarmfit_status swarmfit_fit_new(const struct swarmfit_model *model,
                                      const double *data,
                                      uint64_t count,
                                      const struct swarmfit_fit_options *options,
                                      struct swarmfit_fit **fit);

// Steps to the end. After an interrupt it may be called again, and goes on as if there had been none.
enum swarmfit_status swarmfit_fit_run(struct swarmfit_fit *fit);

// Asks, simulates and tells once.
enum swarmfit_status swarmfit_fit_step(struct swarmfit_fit *fit);

enum swarmfit_status swarmfit_fit_ask(const struct swarmfit_fit *fit,
                                      struct swarmfit_fit_request *request,
                                      size_t size);

// Takes the simulation of the last request, laid out as in swarmfit_simulation_view.
enum swarmfit_status swarmfit_fit_tell(struct swarmfit_fit *fit,
                                       const double *mean,
                                       const double *variance,
                                       const int32_t *failures,
                                       const double *events,
                                       uint64_t particles);

enum swarmfit_status swarmfit_fit_progress(struct swarmfit_fit *fit, struct swarmfit_fit_state *state, size_t size);

// The result of a finished fit. It can warn.
enum swarmfit_status swarmfit_fit_result(struct swarmfit_fit *fit, struct swarmfit_fit_view *view, size_t size);

enum swarmfit_status swarmfit_fit_free(struct swarmfit_fit *fit);

enum swarmfit_status swarmfit_fit_options_init(struct swarmfit_fit_options *options, size_t size);

enum swarmfit_status swarmfit_filament_options_init(struct swarmfit_filament_options *options, size_t size);

// The cardiac thin filament. It can warn.
enum swarmfit_status swarmfit_filament_new(const struct swarmfit_filament_options *options,
                                           struct swarmfit_model **model);

enum swarmfit_status swarmfit_model_describe(const struct swarmfit_model *model,
                                             struct swarmfit_model_view *view,
                                             size_t size);

enum swarmfit_status swarmfit_model_free(struct swarmfit_model *model);

enum swarmfit_status swarmfit_profile_options_init(struct swarmfit_profile_options *options, size_t size);

// Times simulations of one parameter set.
enum swarmfit_status swarmfit_profile_new(const struct swarmfit_model *model,
                                          const double *point,
                                          const struct swarmfit_profile_options *options,
                                          struct swarmfit_profile **profile);

enum swarmfit_status swarmfit_profile_describe(const struct swarmfit_profile *profile,
                                               struct swarmfit_profile_view *view,
                                               size_t size);

enum swarmfit_status swarmfit_profile_free(struct swarmfit_profile *profile);

enum swarmfit_status swarmfit_resolution_options_init(struct swarmfit_resolution_options *options, size_t size);

enum swarmfit_status swarmfit_resolution_new(const struct swarmfit_model *model,
                                             const double *point,
                                             const struct swarmfit_resolution_options *options,
                                             struct swarmfit_resolution **resolution);

enum swarmfit_status swarmfit_resolution_describe(const struct swarmfit_resolution *resolution,
                                                  struct swarmfit_resolution_view *view,
                                                  size_t size);

enum swarmfit_status swarmfit_resolution_free(struct swarmfit_resolution *resolution);

enum swarmfit_status swarmfit_simulation_options_init(struct swarmfit_simulation_options *options, size_t size);

// Simulates `particles` parameter sets, which lie end to end in `points`. It can warn.
enum swarmfit_status swarmfit_simulation_new(const struct swarmfit_model *model,
                                             const double *points,
                                             uint64_t particles,
                                             const struct swarmfit_simulation_options *options,
                                             struct swarmfit_simulation **simulation);

enum swarmfit_status swarmfit_simulation_describe(const struct swarmfit_simulation *simulation,
                                                  struct swarmfit_simulation_view *view,
                                                  size_t size);

enum swarmfit_status swarmfit_simulation_free(struct swarmfit_simulation *simulation);

// A swarmfit_failure in words; "" for none, or for an unknown number.
const char *swarmfit_failure_reason(int32_t failure);

enum swarmfit_status swarmfit_swarm_options_init(struct swarmfit_swarm_options *options, size_t size);

// Bounds must be finite, and equal ones fix a parameter. `log10` is NULL, or nonzero for each
// parameter that is to be searched on a logarithmic scale.
enum swarmfit_status swarmfit_swarm_new(const double *lower,
                                        const double *upper,
                                        const uint8_t *log10,
                                        uint64_t parameters,
                                        uint64_t seed,
                                        const struct swarmfit_swarm_options *options,
                                        struct swarmfit_swarm **swarm);

// Gives the points to evaluate, end to end, until the next tell. `particles` is 0 at the end.
enum swarmfit_status swarmfit_swarm_ask(const struct swarmfit_swarm *swarm, const double **points, uint64_t *particles);

// Takes a cost for each point. NaN ranks last.
enum swarmfit_status swarmfit_swarm_tell(struct swarmfit_swarm *swarm, const double *costs, uint64_t particles);

// Writes the best point so far and its cost: NaN and infinity while there is none.
enum swarmfit_status swarmfit_swarm_best(const struct swarmfit_swarm *swarm, double *point, double *cost);

enum swarmfit_status swarmfit_swarm_free(struct swarmfit_swarm *swarm);

// Such as "0.1.0".
const char *swarmfit_version(void);

enum swarmfit_status swarmfit_info(struct swarmfit_machine *machine, size_t size);

// Checks the installation. `text` gets each outcome in words, until this thread's next info or
// self-test. If a check fails, the error's message has them instead.
enum swarmfit_status swarmfit_selftest(const char **text);

// Frees the GPU and stops the worker threads. Handles stay valid, and the next call starts both again.
enum swarmfit_status swarmfit_release(void);

enum swarmfit_status swarmfit_trace_options_init(struct swarmfit_trace_options *options, size_t size);

// Reads a delimited text file. It can warn.
enum swarmfit_status swarmfit_trace_new(const char *file,
                                        const struct swarmfit_trace_options *options,
                                        struct swarmfit_trace **trace);

// `channel` counts the columns of values from 0.
enum swarmfit_status swarmfit_trace_describe(const struct swarmfit_trace *trace,
                                             uint64_t channel,
                                             struct swarmfit_trace_view *view,
                                             size_t size);

enum swarmfit_status swarmfit_trace_free(struct swarmfit_trace *trace);

enum swarmfit_status swarmfit_model_options_init(struct swarmfit_model_options *options, size_t size);

// Reads a CUDA C file with its includes, and compiles it. The model is native code, and is trusted as such.
enum swarmfit_status swarmfit_model_new(const char *file,
                                        const struct swarmfit_model_options *options,
                                        struct swarmfit_model **model);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SWARMFIT_H */
