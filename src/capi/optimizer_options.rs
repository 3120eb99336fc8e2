//! An optimizer's problem and options.

use std::ffi::c_char;
use std::ptr::null;

use strum::VariantArray;

use super::boundary::{Versioned, array, guarded, nonzero, optional_array, path, text, variant};
use super::method_options::{read_ga, read_swarm, swarmfit_ga_options, swarmfit_swarm_options};
use crate::error::{Result, Status, check_count};
use crate::named::Named;
use crate::optimize::{
    Axis, Limits, LinearConstraint, MAX_PARAMETERS, OptimizerOptions, Problem, SearchMethod, SearchSettings, Solver,
    StartRange,
};
use crate::rng::fresh_seed;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_problem {
    pub size: usize,
    pub parameters: u64,
    /// These four are NULL, or have a value for each parameter. Bounds may be infinite, and equal ones fix it.
    pub lower: *const f64,
    pub upper: *const f64,
    pub log10: *const u8,
    pub integer: *const u8,
    /// a x <= b and aeq x = beq. The matrices lie row after row.
    pub inequalities: u64,
    pub a: *const f64,
    pub b: *const f64,
    pub equalities: u64,
    pub aeq: *const f64,
    pub beq: *const f64,
    /// Nonzero if you have constraints of your own, for swarmfit_optimizer_tell_constrained.
    pub nonlinear: i32,
    /// NULL, or a name for the objective. A checkpoint with another is refused.
    pub label: *const c_char,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_problem {}

const NO_PROBLEM: swarmfit_problem = swarmfit_problem {
    size: size_of::<swarmfit_problem>(),
    parameters: 0,
    lower: null(),
    upper: null(),
    log10: null(),
    integer: null(),
    inequalities: 0,
    a: null(),
    b: null(),
    equalities: 0,
    aeq: null(),
    beq: null(),
    nonlinear: 0,
    label: null(),
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_problem_init(problem: *mut swarmfit_problem, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { NO_PROBLEM.write_to(problem, size, "problem") })
}

/// The options of swarmfit.minimize, swarmfit.particleswarm and swarmfit.ga. In a limit, UINT64_MAX means none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_optimizer_options {
    pub size: usize,
    /// The swarmfit_solver whose defaults and exit flags apply, as given to the _init call.
    pub solver: i32,
    /// A swarmfit_search_method. Only SWARMFIT_SOLVER_MINIMIZE may change it.
    pub method: i32,
    /// NULL draws one from the operating system, or takes the checkpoint's.
    pub seed: *const u64,
    /// 0 gives each of these three its default for the problem.
    pub population: u64,
    pub max_iterations: u64,
    pub max_evaluations: u64,
    pub max_stall_iterations: u64,
    pub function_tolerance: f64,
    pub tolerance_floor: f64,
    pub constraint_tolerance: f64,
    pub objective_limit: f64,
    /// In seconds.
    pub max_time: f64,
    pub max_stall_time: f64,
    /// A negative count gives the method's default.
    pub restarts: i64,
    pub noisy: i32,
    pub rescore: f64,
    /// End to end.
    pub initial_points: *const f64,
    pub initial_count: u64,
    /// The width of the starting range where a bound is infinite.
    pub initial_span: f64,
    /// NULL, or a low and a high end for each parameter in turn, in place of the bounds and the span.
    pub initial_range: *const f64,
    /// NULL gives each of these two its defaults.
    pub swarm: *const swarmfit_swarm_options,
    pub ga: *const swarmfit_ga_options,
    /// NULL, or a file that is resumed if it exists, and updated in tell at most this often, in seconds.
    pub checkpoint: *const c_char,
    pub checkpoint_interval: f64,
    /// Nonzero keeps the best cost of each iteration.
    pub history: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_optimizer_options {}

fn defaults_of(solver: Solver) -> swarmfit_optimizer_options {
    let OptimizerOptions { search, limits, checkpoint_interval, .. } =
        OptimizerOptions::new(solver, SearchMethod::Auto, &[], 0);
    swarmfit_optimizer_options {
        size: size_of::<swarmfit_optimizer_options>(),
        solver: solver as i32,
        method: search.method as i32,
        seed: null(),
        population: 0,
        max_iterations: 0,
        max_evaluations: 0,
        max_stall_iterations: limits.stall_iterations,
        function_tolerance: limits.function_tolerance,
        tolerance_floor: limits.tolerance_floor,
        constraint_tolerance: search.constraint_tolerance,
        objective_limit: limits.objective,
        max_time: limits.seconds,
        max_stall_time: limits.stall_seconds,
        restarts: -1,
        noisy: 0,
        rescore: search.rescore,
        initial_points: null(),
        initial_count: 0,
        initial_span: solver.span(),
        initial_range: null(),
        swarm: null(),
        ga: null(),
        checkpoint: null(),
        checkpoint_interval,
        history: 0,
    }
}

/// `solver` is a swarmfit_solver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_options_init(
    options: *mut swarmfit_optimizer_options,
    size: usize,
    solver: i32,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { defaults_of(variant(solver, Solver::VARIANTS, "solver")?).write_to(options, size, "options") })
}

impl swarmfit_problem {
    /// # Safety
    /// The pointers must follow the header's rules.
    unsafe fn axes(&self, options: &swarmfit_optimizer_options) -> Result<Vec<Axis>> {
        let count = self.parameters;
        check_count(Status::WrongCount, "The number of parameters", count, 1..=MAX_PARAMETERS)?;
        // SAFETY: the caller's promise.
        unsafe {
            let (lower, upper) =
                (optional_array(self.lower, count, "lower")?, optional_array(self.upper, count, "upper")?);
            let log10 = optional_array(self.log10, count, "log10")?;
            let integer = optional_array(self.integer, count, "integer")?;
            let range = optional_array(options.initial_range, 2 * count, "initial_range")?;
            let axis = |index: usize| Axis {
                lower: lower.map_or(f64::NEG_INFINITY, |lower| lower[index]),
                upper: upper.map_or(f64::INFINITY, |upper| upper[index]),
                log10: log10.is_some_and(|flags| flags[index] != 0),
                integer: integer.is_some_and(|flags| flags[index] != 0),
                start: range.map_or(StartRange::Span(options.initial_span), |ends| {
                    StartRange::Between([ends[2 * index], ends[2 * index + 1]])
                }),
            };
            Ok((0..count as usize).map(axis).collect())
        }
    }

    /// # Safety
    /// As for `axes`.
    unsafe fn linear_constraints(&self) -> Result<Vec<LinearConstraint>> {
        let mut constraints = Vec::new();
        for (rows, matrix, limits, [matrix_name, limits_name], is_equality) in [
            (self.inequalities, self.a, self.b, ["a", "b"], false),
            (self.equalities, self.aeq, self.beq, ["aeq", "beq"], true),
        ] {
            // SAFETY: the caller's promise.
            let (matrix, limits) = unsafe {
                (array(matrix, rows.saturating_mul(self.parameters), matrix_name)?, array(limits, rows, limits_name)?)
            };
            let constraint =
                |(row, &limit): (&[f64], _)| LinearConstraint { coefficients: row.into(), limit, is_equality };
            constraints.extend(matrix.chunks(self.parameters as usize).zip(limits).map(constraint));
        }
        Ok(constraints)
    }
}

/// # Safety
/// The pointers must follow the header's rules.
pub unsafe fn read(
    problem: *const swarmfit_problem,
    options: *const swarmfit_optimizer_options,
) -> Result<(Problem, OptimizerOptions)> {
    // SAFETY: the caller's promise.
    unsafe {
        let (problem, given) =
            (NO_PROBLEM.overlaid_with(problem)?, defaults_of(Solver::Minimize).overlaid_with(options)?);
        let (solver, axes) = (variant(given.solver, Solver::VARIANTS, "solver")?, problem.axes(&given)?);
        let method = variant(given.method, SearchMethod::VARIANTS, "method")?;
        let usual =
            OptimizerOptions::new(solver, method, &axes, given.seed.as_ref().copied().unwrap_or_else(fresh_seed));
        if method != usual.search.method {
            return Err(Status::BadValue.expected("method", format!("that of {}", solver.name()), method.name()));
        }
        if !given.swarm.is_null() && method != SearchMethod::Pso {
            return Err(OptimizerOptions::needless("swarm", "the method pso"));
        } else if !given.ga.is_null() && method != SearchMethod::Ga {
            return Err(OptimizerOptions::needless("ga", "the method ga"));
        }
        let initial_values = given.initial_count.saturating_mul(problem.parameters);
        let search = SearchSettings {
            size: nonzero(given.population).or(usual.search.size),
            swarm: read_swarm(given.swarm, usual.search.swarm.variant)?,
            genetic: read_ga(given.ga)?,
            initial_points: array(given.initial_points, initial_values, "initial_points")?.into(),
            linear: problem.linear_constraints()?,
            constraint_tolerance: given.constraint_tolerance,
            restarts: given.restarts.try_into().ok().or(usual.search.restarts),
            noisy: given.noisy != 0,
            rescore: given.rescore,
            ..usual.search
        };
        let limits = Limits {
            iterations: nonzero(given.max_iterations).unwrap_or(usual.limits.iterations),
            evaluations: nonzero(given.max_evaluations).unwrap_or(usual.limits.evaluations),
            stall_iterations: given.max_stall_iterations,
            function_tolerance: given.function_tolerance,
            tolerance_floor: given.tolerance_floor,
            seconds: given.max_time,
            stall_seconds: given.max_stall_time,
            objective: given.objective_limit,
        };
        let options = OptimizerOptions {
            search,
            limits,
            is_seed_given: !given.seed.is_null(),
            is_span_given: given.initial_span != solver.span(),
            checkpoint: (!given.checkpoint.is_null()).then(|| path(given.checkpoint, "checkpoint")).transpose()?,
            checkpoint_interval: given.checkpoint_interval,
            keeps_history: given.history != 0,
            ..usual
        };
        let label = (!problem.label.is_null()).then(|| text(problem.label, "label")).transpose()?.unwrap_or_default();
        Ok((Problem { axes, label, code: String::new(), has_nonlinear_constraints: problem.nonlinear != 0 }, options))
    }
}
