//! Driving a fit.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null;

use super::boundary::{
    Versioned, array, borrow, borrow_mut, c_string, guarded, hand_over, poller, set_warnings,
    swarmfit_interrupt_callback, take_back,
};
use super::fit_options::{DEFAULTS, swarmfit_cost_callback, swarmfit_fit_options};
use super::model::swarmfit_model;
use crate::backend::Device;
use crate::error::{Result, Status};
use crate::fit::{Fit, Progress};
use crate::model::Failure;

type CostFunction = unsafe extern "C" fn(*const f64, *const f64, u64, *mut c_void) -> f64;

/// A fit. Run it whole, step it, or ask, simulate and tell yourself.
pub struct swarmfit_fit {
    fit: Fit,
    model: swarmfit_model,
    cost: swarmfit_cost_callback,
    interrupted: swarmfit_interrupt_callback,
    context: *mut c_void,
    line: CString,
    /// The message and the summary, once there is a result.
    ending: Option<[CString; 2]>,
}

impl swarmfit_fit {
    /// # Safety
    /// The callbacks must suit the context.
    unsafe fn step(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.fit.step(&poller(self.interrupted, self.context))?;
            self.score()
        }
    }

    /// # Safety
    /// As for `step`.
    unsafe fn score(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        self.cost.map_or(Ok(()), |cost| unsafe { self.score_by(cost) })?;
        set_warnings(self.fit.take_warning());
        Ok(())
    }

    /// # Safety
    /// As for `step`.
    unsafe fn score_by(&mut self, cost: CostFunction) -> Result<()> {
        let data = self.fit.data();
        // SAFETY: both arrays have this length; the rest is the caller's promise.
        let cost_of =
            |prediction: &[f64]| unsafe { cost(prediction.as_ptr(), data.as_ptr(), data.len() as u64, self.context) };
        let costs: Vec<f64> = self.fit.unscored().map(cost_of).collect();
        self.fit.score(&costs)
    }
}

/// `data` has a value for each of the model's times, one channel after another, and NaN for a missing one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_new(
    model: *const swarmfit_model,
    data: *const f64,
    count: u64,
    options: *const swarmfit_fit_options,
    fit: *mut *mut swarmfit_fit,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(fit, "fit", || {
            let (model, given) = (&borrow(model, "model")?.model, DEFAULTS.overlaid_with(options)?);
            let fit = Fit::new(model, array(data, count, "data")?, given.read(model)?)?;
            let swarmfit_fit_options { cost, interrupted, context, .. } = given;
            Ok(swarmfit_fit {
                model: swarmfit_model::new(fit.model().clone()),
                fit,
                cost,
                interrupted,
                context,
                line: CString::default(),
                ending: None,
            })
        })
    })
}

/// Steps to the end. After an interrupt it may be called again, and goes on as if there had been none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_run(fit: *mut swarmfit_fit) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let fit = borrow_mut(fit, "fit")?;
        while fit.fit.ask().is_some() {
            if poller(fit.interrupted, fit.context)() {
                return Err(Status::Interrupted.error("The fit was interrupted."));
            }
            fit.step()?;
        }
        Ok(())
    })
}

/// Asks, simulates and tells once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_step(fit: *mut swarmfit_fit) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { borrow_mut(fit, "fit")?.step() })
}

/// What a fit wants simulated. It is valid until the next tell or step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_fit_request {
    pub size: usize,
    /// With a delay, this model's outputs are not at the data's times.
    pub model: *const swarmfit_model,
    /// 0 when the fit has finished.
    pub particles: u64,
    pub points: *const f64,
    pub seeds: *const u64,
    pub seed_count: u64,
    pub first_repetition: u64,
    pub repetitions: u64,
    /// The swarmfit_device that the fit settled on.
    pub device: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_fit_request {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_ask(
    fit: *const swarmfit_fit,
    request: *mut swarmfit_fit_request,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_fit { fit, model, .. } = borrow(fit, "fit")?;
        let device = Device::from(fit.backend()) as i32;
        let nothing = swarmfit_fit_request {
            size,
            model,
            particles: 0,
            points: null(),
            seeds: null(),
            seed_count: 0,
            first_repetition: 0,
            repetitions: 0,
            device,
        };
        let asked = fit.ask().map_or(nothing, |asked| swarmfit_fit_request {
            particles: (asked.points.len() / fit.model().parameters.len()) as u64,
            points: asked.points.as_ptr(),
            seeds: asked.sampling.seeds.as_ptr(),
            seed_count: asked.sampling.seeds.len() as u64,
            first_repetition: asked.sampling.first_repetition,
            repetitions: asked.sampling.repetitions,
            ..nothing
        });
        asked.write_to(request, size, "request")
    })
}

/// Takes the simulation of the last request, laid out as in swarmfit_simulation_view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_tell(
    fit: *mut swarmfit_fit,
    mean: *const f64,
    variance: *const f64,
    failures: *const i32,
    events: *const f64,
    particles: u64,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let driver = borrow_mut(fit, "fit")?;
        let fit = &mut driver.fit;
        let mut simulation = fit.blank_simulation(particles)?;
        let values = simulation.mean.len() as u64;
        simulation.mean.copy_from_slice(array(mean, values, "mean")?);
        simulation.variance.copy_from_slice(array(variance, values, "variance")?);
        simulation.events.copy_from_slice(array(events, particles, "events")?);
        simulation.failures = array(failures, particles, "failures")?
            .iter()
            .map(|&code| Failure::from_code(code.into()))
            .collect::<Result<_>>()?;
        fit.tell(&simulation)?;
        driver.score()
    })
}

/// It is valid until the next call with this fit.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_fit_state {
    pub size: usize,
    /// Nonzero once there is a result.
    pub finished: i32,
    pub iteration: u64,
    pub iterations: u64,
    /// The lowest seen. Luck flatters it.
    pub best_cost: f64,
    pub seconds: f64,
    /// NaN before the first iteration has ended.
    pub seconds_left: f64,
    /// The same in words.
    pub line: *const c_char,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_fit_state {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_progress(
    fit: *mut swarmfit_fit,
    state: *mut swarmfit_fit_state,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_fit { fit, line, .. } = borrow_mut(fit, "fit")?;
        let progress = fit.progress();
        *line = c_string(&progress.to_string());
        let Progress { iteration, iterations, best_cost, seconds, seconds_left } = progress;
        let finished = fit.ask().is_none().into();
        swarmfit_fit_state {
            size,
            finished,
            iteration,
            iterations,
            best_cost,
            seconds,
            seconds_left,
            line: line.as_ptr(),
        }
        .write_to(state, size, "state")
    })
}

/// The fields of swarmfit.fit's result.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_fit_view {
    pub size: usize,
    /// The length of x.
    pub parameters: u64,
    pub x: *const f64,
    /// Measured with fresh seeds.
    pub cost: f64,
    pub cost_se: f64,
    pub scale: f64,
    pub offset: f64,
    pub delay: f64,
    /// The length of the next two, and of the data.
    pub samples: u64,
    pub prediction: *const f64,
    pub prediction_se: *const f64,
    /// The length of history.
    pub iterations: u64,
    pub history: *const f64,
    pub failed_fraction: f64,
    pub events: f64,
    pub swarm_size: u64,
    pub repetitions: u64,
    pub final_repetitions: u64,
    pub seed: u64,
    pub seconds: f64,
    /// A swarmfit_device.
    pub device: i32,
    /// A swarmfit_exit.
    pub exit_flag: i32,
    pub message: *const c_char,
    /// The result in words, by parameter name.
    pub summary: *const c_char,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_fit_view {}

/// The result of a finished fit. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_result(
    fit: *mut swarmfit_fit,
    view: *mut swarmfit_fit_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_fit { fit, ending, .. } = borrow_mut(fit, "fit")?;
        let result = fit.result()?;
        let [message, summary] =
            ending.get_or_insert_with(|| [c_string(result.exit.message()), c_string(&result.to_string())]);
        set_warnings(result.warnings());
        let best = &result.best;
        let described = swarmfit_fit_view {
            size,
            parameters: best.x.len() as u64,
            x: best.x.as_ptr(),
            cost: best.cost,
            cost_se: best.cost_se,
            scale: best.alignment.scale,
            offset: best.alignment.offset,
            delay: best.alignment.delay,
            samples: best.prediction.len() as u64,
            prediction: best.prediction.as_ptr(),
            prediction_se: best.prediction_se.as_ptr(),
            iterations: result.history.len() as u64,
            history: result.history.as_ptr(),
            failed_fraction: result.failed_fraction,
            events: best.events,
            swarm_size: result.swarm_size,
            repetitions: result.repetitions,
            final_repetitions: result.final_repetitions,
            seed: result.seed,
            seconds: result.seconds,
            device: Device::from(result.backend) as i32,
            exit_flag: result.exit as i32,
            message: message.as_ptr(),
            summary: summary.as_ptr(),
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_free(fit: *mut swarmfit_fit) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(fit) }
}
