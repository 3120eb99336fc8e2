//! The CUDA sources in `kernels/`, which are embedded in the library.

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../kernels/", $name)))),*]
    };
}

/// Names, as `#include` spells them, and contents.
pub const SOURCES: &[(&str, &str)] = &embed![
    "average.cu",
    "batch.cuh",
    "cancel.cuh",
    "clock.cuh",
    "distance/halves.cuh",
    "distance/matrix.cu",
    "distance/nearest.cu",
    "distance/rule.cuh",
    "distance/screen.cu",
    "distance/search.cuh",
    "distance/tile.cuh",
    "filament.cuh",
    "filament/built_in.cuh",
    "filament/exact.cu",
    "filament/fixed_step.cu",
    "filament/units.cuh",
    "finish.cu",
    "gru/batch.cu",
    "gru/cell.cuh",
    "gru/common.cuh",
    "gru/product.cu",
    "gru/resident.cu",
    "gru/stepwise.cu",
    "kmeans/lloyd.cu",
    "kmeans/median.cuh",
    "kmeans/screen.cu",
    "kmeans/seeding.cuh",
    "kmeans/state.cuh",
    "kmeans/survey.cuh",
    "lattice.cuh",
    "lattice/chain.cuh",
    "lattice/engine.cuh",
    "lattice/schedule.cuh",
    "lattice/steady.cuh",
    "lattice/table.cuh",
    "lattice/time_slice.cuh",
    "lattice/weights.cuh",
    "merge.cu",
    "philox.cuh",
    "philox_avx2.h",
    "philox_sample.cu",
    "sizes.cuh",
    "steering.cuh",
    "summary.cuh",
    "time_slice.cuh",
    "user/cells.cuh",
    "user/counts.cuh",
    "user/curand.cuh",
    "user/host.h",
    "user/input.cuh",
    "user/job.cuh",
    "user/model.cu",
    "user/output.cuh",
    "user/rng.cuh",
    "user/run.cuh",
    "user/serve.h",
    "user/services.h",
    "user/standard.cuh",
    "user/worker.cpp",
];

/// Those that a user's model may include. They are compiled first, so that the user's macros cannot change them.
pub const HEADERS_FOR_USERS: [&str; 2] = ["lattice.cuh", "filament.cuh"];
