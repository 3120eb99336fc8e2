//! The optimizers, on problems whose answer is known.

mod checkpoint;
mod constraints;
mod failures;
mod methods;
mod noise;
mod scales;

use strum::VariantArray;
use swarmfit::optimize::{Axis, Nonlinear, Optimizer, OptimizerOptions, Problem, SearchMethod, Solver};

const GLOBAL: [SearchMethod; 5] =
    [SearchMethod::Auto, SearchMethod::Pso, SearchMethod::Cmaes, SearchMethod::De, SearchMethod::Ga];

/// Every method of `minimize`, and then the two other solvers.
fn every_kind() -> impl Iterator<Item = (Solver, SearchMethod)> {
    let others = [(Solver::Particleswarm, SearchMethod::Pso), (Solver::Ga, SearchMethod::Ga)];
    SearchMethod::VARIANTS.iter().map(|&method| (Solver::Minimize, method)).chain(others)
}

#[derive(Clone)]
struct Setup {
    problem: Problem,
    options: OptimizerOptions,
}

impl Setup {
    fn new((solver, method): (Solver, SearchMethod), axes: &[Axis], seed: u64) -> Self {
        let problem = Problem { axes: axes.into(), ..Problem::default() };
        Self { problem, options: OptimizerOptions::new(solver, method, axes, seed) }
    }

    fn minimize(method: SearchMethod, axes: &[Axis], seed: u64) -> Self {
        Self::new((Solver::Minimize, method), axes, seed)
    }

    fn with(mut self, change: impl FnOnce(&mut OptimizerOptions)) -> Self {
        change(&mut self.options);
        self
    }

    fn start(&self) -> swarmfit::error::Result<Optimizer> {
        let mut optimizer = Optimizer::new(&self.problem, self.options.clone())?;
        optimizer.begin(&[]).map(|()| optimizer)
    }

    fn run(&self, mut objective: impl FnMut(&[f64]) -> f64) -> Optimizer {
        let mut optimizer = self.start().unwrap();
        while step(&mut optimizer, &mut objective).unwrap() {}
        optimizer
    }
}

/// Asks, tells and saves. False at the end.
fn step(optimizer: &mut Optimizer, objective: impl FnMut(&[f64]) -> f64) -> swarmfit::error::Result<bool> {
    let costs: Vec<f64> = optimizer.ask().chunks(optimizer.answer().point.len()).map(objective).collect();
    if costs.is_empty() {
        return Ok(false);
    }
    optimizer.tell(&costs, Nonlinear::default())?;
    if optimizer.should_save() {
        assert_eq!(optimizer.save(&[]), None);
    }
    Ok(true)
}

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (x[0] - 1.0).powi(2)).sum()
}

fn rastrigin(x: &[f64]) -> f64 {
    x.iter().map(|x| x - 1.0).map(|x| x * x + 10.0 - 10.0 * (std::f64::consts::TAU * x).cos()).sum()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, case: impl std::fmt::Debug) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{case:?}: found {found:?}, expected {expected:?}");
}
