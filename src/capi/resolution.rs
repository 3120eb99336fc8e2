//! Finding the repetitions that a model needs.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

use super::boundary::{
    Versioned, array, borrow, c_string, guarded, hand_over, optional_array, poller, swarmfit_interrupt_callback,
    take_back,
};
use super::model::swarmfit_model;
use super::simulation::launch_of;
use crate::backend::Device;
use crate::error::Status;
use crate::rng::fresh_seed;
use crate::study::{Resolution, ResolutionOptions};

/// The options of swarmfit.resolution.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_resolution_options {
    pub size: usize,
    /// NULL gives 1, 16, 128, 512 and 8192.
    pub repetitions: *const u64,
    pub repetition_count: u64,
    /// In the output's units: one, or one for each channel. NULL gives 1% of each channel's largest mean.
    pub tolerance: *const f64,
    pub tolerance_count: u64,
    /// NULL draws one from the operating system.
    pub seed: *const u64,
    /// A swarmfit_device.
    pub device: i32,
    /// 0 leaves each of these three to the library.
    pub block_size: u64,
    pub streams: u64,
    pub threads: u64,
    pub interrupted: swarmfit_interrupt_callback,
    pub context: *mut c_void,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_resolution_options {}

const RESOLUTION_DEFAULTS: swarmfit_resolution_options = swarmfit_resolution_options {
    size: size_of::<swarmfit_resolution_options>(),
    repetitions: null(),
    repetition_count: 0,
    tolerance: null(),
    tolerance_count: 1,
    seed: null(),
    device: Device::Auto as i32,
    block_size: 0,
    streams: 0,
    threads: 0,
    interrupted: None,
    context: null_mut(),
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_resolution_options_init(
    options: *mut swarmfit_resolution_options,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { RESOLUTION_DEFAULTS.write_to(options, size, "options") })
}

/// A model's output and noise at several numbers of repetitions.
pub struct swarmfit_resolution {
    study: Resolution,
    text: CString,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_resolution_new(
    model: *const swarmfit_model,
    point: *const f64,
    options: *const swarmfit_resolution_options,
    resolution: *mut *mut swarmfit_resolution,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(resolution, "resolution", || {
            let (model, given) = (&borrow(model, "model")?.model, RESOLUTION_DEFAULTS.overlaid_with(options)?);
            let defaults = ResolutionOptions::new(given.seed.as_ref().copied().unwrap_or_else(fresh_seed));
            let options = ResolutionOptions {
                repetitions: optional_array(given.repetitions, given.repetition_count, "repetitions")?
                    .map_or(defaults.repetitions, Vec::from),
                tolerance: optional_array(given.tolerance, given.tolerance_count, "tolerance")?.map(Vec::from),
                launch: launch_of(given.device, given.block_size, given.streams, given.threads)?,
                seed: defaults.seed,
            };
            let point = array(point, model.parameters.len() as u64, "point")?;
            let study = Resolution::measure(model, point, &options, &poller(given.interrupted, given.context))?;
            Ok(swarmfit_resolution { text: c_string(&study.to_string()), study })
        })
    })
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_resolution_view {
    pub size: usize,
    /// The length of repetitions, which rise.
    pub runs: u64,
    pub repetitions: *const u64,
    /// These two hold one run after another, each laid out as a simulation's particle is.
    pub mean: *const f64,
    pub standard_error: *const f64,
    /// For one run after another, each channel's largest standard error.
    pub noise: *const f64,
    /// For each channel.
    pub tolerance: *const f64,
    /// The fewest repetitions that meet the tolerance. It may be infinite.
    pub needed: f64,
    pub seed: u64,
    /// The table that swarmfit.resolution prints.
    pub text: *const c_char,
    /// A swarmfit_device.
    pub device: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_resolution_view {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_resolution_describe(
    resolution: *const swarmfit_resolution,
    view: *mut swarmfit_resolution_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_resolution { study, text } = borrow(resolution, "resolution")?;
        let described = swarmfit_resolution_view {
            size,
            runs: study.repetitions.len() as u64,
            repetitions: study.repetitions.as_ptr(),
            mean: study.mean.as_ptr(),
            standard_error: study.standard_error.as_ptr(),
            noise: study.noise.as_ptr(),
            tolerance: study.tolerance.as_ptr(),
            needed: study.needed,
            seed: study.seed,
            text: text.as_ptr(),
            device: Device::from(study.backend) as i32,
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_resolution_free(resolution: *mut swarmfit_resolution) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(resolution) }
}
