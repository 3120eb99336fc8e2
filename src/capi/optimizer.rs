//! The optimizers alone, for any objective.

use std::ffi::{CString, c_char};

use super::boundary::{Versioned, array, borrow, borrow_mut, c_string, guarded, hand_over, set_warnings, take_back};
use super::optimizer_options::{read, swarmfit_optimizer_options, swarmfit_problem};
use crate::error::Status;
use crate::optimize::{Nonlinear, Optimizer};

/// A search: ask for points, evaluate them, tell their costs, and repeat until it asks for none.
pub struct swarmfit_optimizer {
    optimizer: Optimizer,
    message: CString,
}

/// NULL options give those of swarmfit.minimize. Bounds or linear constraints that leave no point are
/// SWARMFIT_STATUS_CROSSED_BOUNDS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_new(
    problem: *const swarmfit_problem,
    options: *const swarmfit_optimizer_options,
    optimizer: *mut *mut swarmfit_optimizer,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(optimizer, "optimizer", || {
            borrow(problem.cast::<usize>(), "problem")?;
            let (problem, options) = read(problem, options)?;
            let mut optimizer = Optimizer::new(&problem, options)?;
            optimizer.begin(&[])?;
            Ok(swarmfit_optimizer { optimizer, message: CString::default() })
        })
    })
}

/// Gives the points to evaluate, end to end, until the next tell. Their count varies, and is 0 at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_ask(
    optimizer: *const swarmfit_optimizer,
    points: *mut *const f64,
    count: *mut u64,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let optimizer = &borrow(optimizer, "optimizer")?.optimizer;
        let (points, count) = (borrow_mut(points, "points")?, borrow_mut(count, "count")?);
        (*points, *count) = (optimizer.ask().as_ptr(), (optimizer.ask().len() / optimizer.answer().point.len()) as u64);
        Ok(())
    })
}

/// Takes a cost for each point. One that is not finite ranks last. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_tell(
    optimizer: *mut swarmfit_optimizer,
    costs: *const f64,
    count: u64,
) -> Status {
    // SAFETY: the header's rules.
    unsafe { swarmfit_optimizer_tell_constrained(optimizer, costs, count, std::ptr::null(), 0, std::ptr::null(), 0) }
}

/// Also takes, point after point, `inequalities` values that must be at most 0 and `equalities` that must be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_tell_constrained(
    optimizer: *mut swarmfit_optimizer,
    costs: *const f64,
    count: u64,
    c: *const f64,
    inequalities: u64,
    ceq: *const f64,
    equalities: u64,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let optimizer = &mut borrow_mut(optimizer, "optimizer")?.optimizer;
        let inequalities = array(c, inequalities.saturating_mul(count), "c")?;
        let equalities = array(ceq, equalities.saturating_mul(count), "ceq")?;
        optimizer.tell(array(costs, count, "costs")?, Nonlinear { inequalities, equalities })?;
        let unsaved = optimizer.should_save().then(|| optimizer.save(&[])).flatten();
        set_warnings(unsaved.into_iter().chain(optimizer.warning()));
        Ok(())
    })
}

/// It is valid until the next call with this optimizer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_optimizer_state {
    pub size: usize,
    /// Nonzero once it asks for nothing more. Only then do the exit flag and the message mean anything.
    pub finished: i32,
    pub exit_flag: i32,
    pub message: *const c_char,
    /// The best point so far. While none has had a finite cost, it is NaN and its cost infinite.
    pub x: *const f64,
    pub cost: f64,
    /// Of a noisy cost at the end; otherwise NaN.
    pub cost_se: f64,
    /// The most by which it breaks a constraint.
    pub violation: f64,
    /// The first batch is iteration 0.
    pub iteration: u64,
    pub stalled_iterations: u64,
    pub evaluations: u64,
    pub runs: u64,
    pub seed: u64,
    /// If it was asked for: the evaluations and the best cost, for each iteration in turn.
    pub history: *const f64,
    pub history_length: u64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_optimizer_state {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_describe(
    optimizer: *mut swarmfit_optimizer,
    state: *mut swarmfit_optimizer_state,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_optimizer { optimizer, message } = borrow_mut(optimizer, "optimizer")?;
        let (ending, solver, answer) = (optimizer.ending(), optimizer.solver(), optimizer.answer());
        *message = c_string(&ending.map(|stop| stop.message(solver)).unwrap_or_default());
        let described = swarmfit_optimizer_state {
            size,
            finished: ending.is_some().into(),
            exit_flag: ending.map_or(0, |stop| stop.exit_flag(solver)),
            message: message.as_ptr(),
            x: answer.point.as_ptr(),
            cost: answer.score.cost,
            cost_se: answer.standard_error,
            violation: answer.score.violation,
            iteration: optimizer.iteration(),
            stalled_iterations: optimizer.stalled_iterations(),
            evaluations: optimizer.evaluations(),
            runs: optimizer.runs(),
            seed: optimizer.seed(),
            history: optimizer.history().as_ptr().cast(),
            history_length: optimizer.history().len() as u64,
        };
        described.write_to(state, size, "state")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_optimizer_free(optimizer: *mut swarmfit_optimizer) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(optimizer) }
}
