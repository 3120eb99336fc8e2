//! A fit's options.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use super::boundary::{Versioned, guarded, nonzero, optional_array, path, swarmfit_interrupt_callback, variant};
use super::method_options::{read_ga, read_swarm, swarmfit_ga_options, swarmfit_swarm_options};
use super::simulation::launch_of;
use crate::backend::Device;
use crate::checkpoint::Checkpoint;
use crate::error::{Result, Status};
use crate::fit::{FitOptions, Nuisance};
use crate::model::Model;
use crate::optimize::{SearchMethod, SearchSettings};
use crate::rng::fresh_seed;

/// The cost of one prediction, after scale, offset and delay. It must not use the fit that calls it.
pub type swarmfit_cost_callback =
    Option<unsafe extern "C" fn(prediction: *const f64, data: *const f64, count: u64, context: *mut c_void) -> f64>;

/// The options of swarmfit.fit.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_fit_options {
    pub size: usize,
    /// These four are NULL, or have a value for each parameter.
    pub lower: *const f64,
    pub upper: *const f64,
    /// NaN leaves a parameter free.
    pub fixed: *const f64,
    pub log10: *const u8,
    /// data(t) = scale * y(t - delay) + offset. Each is {low, high}: equal ends fix it, and
    /// {-INFINITY, INFINITY} is the 'fit' of swarmfit.fit.
    pub scale: [f64; 2],
    pub offset: [f64; 2],
    pub delay: [f64; 2],
    /// NULL gives the RMS of the residuals.
    pub cost: swarmfit_cost_callback,
    /// A swarmfit_search_method with a population.
    pub method: i32,
    /// 0 gives each of these two its default for the problem and the device.
    pub swarm_size: u64,
    pub max_iterations: u64,
    /// NULL gives each of these two its defaults.
    pub swarm: *const swarmfit_swarm_options,
    pub ga: *const swarmfit_ga_options,
    /// The share of the swarm whose best points are scored again in each iteration.
    pub rescore: f64,
    /// 0 gives each of these two its default for the device.
    pub repetitions: u64,
    pub final_repetitions: u64,
    pub first_repetition: u64,
    /// In seconds.
    pub max_time: f64,
    /// NULL draws one from the operating system.
    pub seed: *const u64,
    /// These four are as in swarmfit_simulation_options.
    pub device: i32,
    pub block_size: u64,
    pub streams: u64,
    pub threads: u64,
    /// NULL, or a file to which each particle of each iteration is appended.
    pub log: *const c_char,
    /// NULL, or a file that is resumed if it exists, and updated at most this often, in seconds.
    pub checkpoint: *const c_char,
    pub checkpoint_interval: f64,
    pub interrupted: swarmfit_interrupt_callback,
    /// Passed to both callbacks. It must live as long as the fit.
    pub context: *mut c_void,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_fit_options {}

pub(super) const DEFAULTS: swarmfit_fit_options = swarmfit_fit_options {
    size: size_of::<swarmfit_fit_options>(),
    lower: null(),
    upper: null(),
    fixed: null(),
    log10: null(),
    scale: [1.0; 2],
    offset: [0.0; 2],
    delay: [0.0; 2],
    cost: None,
    method: SearchMethod::Pso as i32,
    swarm_size: 0,
    max_iterations: 0,
    swarm: null(),
    ga: null(),
    rescore: SearchSettings::DEFAULT_RESCORE,
    repetitions: 0,
    final_repetitions: 0,
    first_repetition: 0,
    max_time: f64::INFINITY,
    seed: null(),
    device: Device::Auto as i32,
    block_size: 0,
    streams: 0,
    threads: 0,
    log: null(),
    checkpoint: null(),
    checkpoint_interval: Checkpoint::DEFAULT_INTERVAL,
    interrupted: None,
    context: null_mut(),
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_options_init(options: *mut swarmfit_fit_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

impl swarmfit_fit_options {
    /// # Safety
    /// The pointers must follow the header's rules.
    pub(super) unsafe fn read(&self, model: &Model) -> Result<FitOptions> {
        let nuisance = |ends: [f64; 2]| {
            if ends == [f64::NEG_INFINITY, f64::INFINITY] { Nuisance::Fit } else { Nuisance::Within(ends[0], ends[1]) }
        };
        let count = model.parameters.len() as u64;
        // SAFETY: the caller's promise.
        unsafe {
            let defaults = FitOptions::new(model, self.seed.as_ref().copied().unwrap_or_else(fresh_seed));
            Ok(FitOptions {
                lower: optional_array(self.lower, count, "lower")?.map_or(defaults.lower, Vec::from),
                upper: optional_array(self.upper, count, "upper")?.map_or(defaults.upper, Vec::from),
                fixed: optional_array(self.fixed, count, "fixed")?.map_or(defaults.fixed, Vec::from),
                log10: optional_array(self.log10, count, "log10")?
                    .map(|flags| flags.iter().map(|&flag| flag != 0).collect()),
                scale: nuisance(self.scale),
                offset: nuisance(self.offset),
                delay: nuisance(self.delay),
                custom_cost: self.cost.is_some(),
                method: variant(self.method, &SearchMethod::NAMED, "method")?.1,
                swarm_size: nonzero(self.swarm_size),
                max_iterations: nonzero(self.max_iterations),
                swarm: read_swarm(self.swarm, defaults.swarm.variant)?,
                genetic: read_ga(self.ga)?,
                rescore: self.rescore,
                repetitions: nonzero(self.repetitions),
                final_repetitions: nonzero(self.final_repetitions),
                first_repetition: self.first_repetition,
                max_time: self.max_time,
                seed: defaults.seed,
                launch: launch_of(self.device, self.block_size, self.streams, self.threads)?,
                log: (!self.log.is_null()).then(|| path(self.log, "log")).transpose()?,
                is_seed_given: !self.seed.is_null(),
                checkpoint: (!self.checkpoint.is_null()).then(|| path(self.checkpoint, "checkpoint")).transpose()?,
                checkpoint_interval: self.checkpoint_interval,
            })
        }
    }
}
