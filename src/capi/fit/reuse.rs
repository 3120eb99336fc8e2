//! Predicting from a finished fit, and exporting it.

use std::ffi::c_char;
use std::ptr::null;

use super::handle::swarmfit_fit;
use crate::capi::boundary::{
    Versioned, array, borrow, guarded, hand_over, nonzero, path, poller, set_warnings, take_back, text,
};
use crate::capi::model::swarmfit_model;
use crate::capi::simulation::{self, swarmfit_simulation_options};
use crate::error::{Result, Status, check_count};
use crate::fit::{Estimates, Outcome, POSTERIOR_SETS, Prediction, Problem, Scaling, SpreadKind};
use crate::script::fit::{export, posterior, result};

/// Writes a finished fit, comparison or posterior as the tables of swarmfit.export. `table` is NULL for all of them, or the name
/// of one. Only tables that swarmfit wrote are replaced, unless `overwrite` is nonzero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_fit_export(
    fit: *const swarmfit_fit,
    file: *const c_char,
    table: *const c_char,
    overwrite: i32,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let value = match borrow(fit, "fit")?.fit.outcome()? {
            Outcome::Fit(found) => result::to_struct(found, true),
            Outcome::Posterior(found) => posterior::to_struct(found, true),
            Outcome::Comparison(found) => result::comparison_to_struct(found),
        };
        let table = (!table.is_null()).then(|| text(table, "table")).transpose()?;
        export::export_value(&value, &path(file, "file")?, table, overwrite != 0)
    })
}

/// The options of swarmfit.predict.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_prediction_options {
    pub size: usize,
    /// NULL, or the label whose values are to be used. Several labels stand between spaces.
    pub group: *const c_char,
    /// 0 gives no spread, 1 that of the good parameter sets, and 2 that of the bootstrap's samples. A posterior
    /// always gives that of its samples.
    pub spread: i32,
    /// The names of fitted parameters that the model may lack.
    pub ignore: *const *const c_char,
    pub ignore_count: u64,
    /// NULL gives the defaults. A fit's parameter sets share one seed.
    pub simulation: *const swarmfit_simulation_options,
    /// How many of a posterior's samples are simulated. 0 gives the default.
    pub samples: u64,
    /// 0 applies no scale and offset, -1 those that the experiments share, and k those of the k-th experiment.
    pub scaled: i64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_prediction_options {}

const DEFAULTS: swarmfit_prediction_options = swarmfit_prediction_options {
    size: size_of::<swarmfit_prediction_options>(),
    group: null(),
    spread: 0,
    ignore: null(),
    ignore_count: 0,
    simulation: null(),
    samples: 0,
    scaled: 0,
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_prediction_options_init(
    options: *mut swarmfit_prediction_options,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

/// What a fit's parameters predict for a model.
pub struct swarmfit_prediction {
    best: Prediction,
    standard_error: Vec<f64>,
    /// With its low and its high ends.
    spread: Option<(Prediction, [Vec<f64>; 2])>,
    seed: u64,
}

fn estimates_of<'a>(outcome: &'a Outcome, given: &swarmfit_prediction_options) -> Result<(Estimates<'a>, &'a Problem)> {
    let (problem, best, lines, others, kind) = match outcome {
        Outcome::Comparison(_) => return Err(outcome.lacks("fit's result")),
        Outcome::Fit(result) if result.best.x.iter().any(|value| value.is_nan()) => {
            return Err(Status::FailedResult.error(format!("The fit has no parameters. {}", result.exit.message())));
        }
        Outcome::Fit(result) => {
            let best = &result.best.x;
            let (others, kind) = match (given.spread, &result.bootstrap) {
                (0 | 1, _) => (
                    best.iter().chain(result.others.iter().flat_map(|set| &set.values)).copied().collect(),
                    SpreadKind::GoodSets,
                ),
                (2, Some(bootstrap)) if !bootstrap.samples.is_empty() => {
                    (bootstrap.samples.clone(), SpreadKind::Bootstrap)
                }
                _ => {
                    return Err(Status::BadValue.expected(
                        "spread",
                        "0, 1, or 2 for a fit with a bootstrap",
                        given.spread,
                    ));
                }
            };
            let lines =
                result.best.curves.iter().map(|curve| [curve.alignment.scale, curve.alignment.offset]).collect();
            (&result.problem, best.clone(), lines, others, kind)
        }
        Outcome::Posterior(found) => {
            check_count(Status::BadValue, "samples", given.samples, 0..=found.modes.len() as u64)?;
            let rows = found
                .samples
                .chunks(found.parameters.len())
                .take(nonzero(given.samples).map_or(POSTERIOR_SETS, |count| count as usize));
            let lines = found.bands.iter().map(|own| [own.alignment.scale, own.alignment.offset]).collect();
            (&found.problem, found.medians(), lines, rows.flatten().copied().collect(), SpreadKind::Posterior)
        }
    };
    let estimates = Estimates {
        names: problem.slots.iter().map(|slot| slot.name.as_str()).collect(),
        is_free: problem.slots.iter().map(|slot| !slot.axis.is_fixed()).collect(),
        labels: problem.labels.iter().map(|own| own.iter().map(String::as_str).collect()).collect(),
        lines,
        best,
        others,
        kind,
    };
    Ok((estimates, problem))
}

/// Simulates `model` with the parameters of a finished fit or posterior, which are matched by name. The others keep the model's
/// defaults. No delay is applied. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_prediction_new(
    fit: *const swarmfit_fit,
    model: *const swarmfit_model,
    options: *const swarmfit_prediction_options,
    prediction: *mut *mut swarmfit_prediction,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(prediction, "prediction", || {
            let (outcome, model) = (borrow(fit, "fit")?.fit.outcome()?, &borrow(model, "model")?.model);
            let given = DEFAULTS.overlaid_with(options)?;
            let (estimates, problem) = estimates_of(outcome, &given)?;
            let group = (!given.group.is_null()).then(|| text(given.group, "group")).transpose()?;
            let scaling = match given.scaled {
                0 => Scaling::None,
                ..0 => Scaling::Shared,
                number => Scaling::Of(number as usize - 1),
            };
            let matching = estimates.matching(model, &group.unwrap_or_default(), scaling)?;
            let ignored = array(given.ignore, given.ignore_count, "ignore")?.iter().map(|&name| text(name, "ignore"));
            let ignored: Vec<String> = ignored.collect::<Result<_>>()?;
            if !problem.experiments.iter().any(|one| one.model.parameters.names == model.parameters.names) {
                estimates.check_nothing_is_dropped(model, |name| ignored.iter().any(|other| other == name))?;
            }

            let running = simulation::DEFAULTS.overlaid_with(given.simulation)?;
            let ((sampling, launch), interrupt) = (running.read(1)?, poller(running.interrupted, running.context));
            let (best, spread) =
                estimates.predict((model, &matching), given.spread > 0, &sampling, &launch, &interrupt)?;
            set_warnings(
                best.warnings(true).into_iter().chain(spread.iter().flat_map(|spread| spread.warnings(false))),
            );
            Ok(swarmfit_prediction {
                standard_error: (0..model.values()).map(|output| best.simulation.standard_error(output)).collect(),
                best,
                spread: spread.map(|spread| {
                    let ends = spread.spread(estimates.kind);
                    (spread, ends)
                }),
                seed: sampling.seeds[0],
            })
        })
    })
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_prediction_view {
    pub size: usize,
    /// The best parameter set, as the model takes it.
    pub x: *const f64,
    /// The length of the next four: the outputs of one channel after another.
    pub outputs: u64,
    pub mean: *const f64,
    /// Of the simulation alone.
    pub standard_error: *const f64,
    /// The range over the good sets, or the middle 95% of the samples. NULL without a spread.
    pub low: *const f64,
    pub high: *const f64,
    /// The parameter sets of the spread, and their outputs, end to end. Those of a set that failed are NaN.
    pub sets: u64,
    pub set_x: *const f64,
    pub set_means: *const f64,
    pub seed: u64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_prediction_view {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_prediction_describe(
    prediction: *const swarmfit_prediction,
    view: *mut swarmfit_prediction_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_prediction { best, standard_error, spread, seed } = borrow(prediction, "prediction")?;
        let spread = spread.as_ref();
        let described = swarmfit_prediction_view {
            size,
            x: best.points.as_ptr(),
            outputs: best.simulation.outputs as u64,
            mean: best.simulation.mean.as_ptr(),
            standard_error: standard_error.as_ptr(),
            low: spread.map_or(null(), |(_, [low, _])| low.as_ptr()),
            high: spread.map_or(null(), |(_, [_, high])| high.as_ptr()),
            sets: spread.map_or(0, |(sets, _)| sets.simulation.sets() as u64),
            set_x: spread.map_or(null(), |(sets, _)| sets.points.as_ptr()),
            set_means: spread.map_or(null(), |(sets, _)| sets.simulation.mean.as_ptr()),
            seed: *seed,
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_prediction_free(prediction: *mut swarmfit_prediction) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(prediction) }
}
