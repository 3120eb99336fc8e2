//! All distances between two sets of points, or within one.

use super::rule::{Finish, POWER_ROOT_EFFORT, Rule};
use super::{Distance, cpu, gpu};
use crate::array::{Demand, Execution, Facts, Layout, Output, Points, Real, check_columns};
use crate::backend::Backend;
use crate::backend::cpu::Executor;
use crate::backend::gpu::Workspace;
use crate::error::Result;

/// Fills a matrix with a row for each point of `x` and a column for each of `y`.
#[inline(never)]
pub fn between<T: Real>(
    x: &Points<T>,
    y: &Points<T>,
    distance: Distance,
    out: Output<T>,
    execution: &Execution,
) -> Result<Facts> {
    check_columns(x, y)?;
    fill(x, Some(y), Layout::rectangle(x.rows(), y.rows()), distance, out, execution)
}

/// Fills the pairs (2, 1), (3, 1), ..., (3, 2), ...
#[inline(never)]
pub fn within<T: Real>(x: &Points<T>, distance: Distance, out: Output<T>, execution: &Execution) -> Result<Facts> {
    fill(x, None, Layout::triangle(x.rows()), distance, out, execution)
}

fn fill<T: Real>(
    x: &Points<T>,
    y: Option<&Points<T>>,
    layout: Layout,
    distance: Distance,
    out: Output<T>,
    execution: &Execution,
) -> Result<Facts> {
    let executor = execution.executor()?;
    let mut recipe = distance.recipe(x, layout.count(), executor)?;
    let x = recipe.prepare("X", x, executor)?;
    let y = y.map_or_else(|| Ok(x.borrowed()), |y| recipe.prepare("Y", y, executor))?;
    let backend = by_rule(&x, &y, recipe.rule, layout, out, execution, executor)?;
    Ok(Facts { backend, warnings: recipe.warnings })
}

pub(crate) fn by_rule<T: Real>(
    x: &Points<T>,
    y: &Points<T>,
    rule: Rule,
    layout: Layout,
    mut out: Output<T>,
    execution: &Execution,
    executor: Executor,
) -> Result<Backend> {
    let pairs = layout.count() as f64;
    let extra_terms = if rule.finish == Finish::PowerRoot { POWER_ROOT_EFFORT } else { 4.0 };
    let demand = Demand {
        cpu_seconds: executor.seconds_for(cpu::matrix_seconds::<T>(rule, layout, x.columns(), &executor)),
        terms: pairs * (x.columns() as f64 * rule.effort() + extra_terms),
        bytes_moved: (x.bytes() + y.bytes()) as f64 + pairs * size_of::<T>() as f64,
        waits: 4.0,
        is_on_device: x.is_on_device() || y.is_on_device() || matches!(out, Output::Device(_)),
    };
    let work = |backend| match (backend, &mut out) {
        _ if layout.count() == 0 => Ok(()),
        (Backend::Cpu, Output::Host(out)) => cpu::fill_matrix(x.matrix(), y.matrix(), rule, layout, out, &executor),
        (_, out) => Workspace::with(executor, |workspace| {
            gpu::fill_matrix(workspace, [x, y], rule, layout, out, execution.slab_bytes)
        }),
    };
    Ok(execution.run::<T, ()>(&executor, &demand, work)?.1)
}
