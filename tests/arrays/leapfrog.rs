//! Hamiltonian trajectories on random networks.

use nalgebra::{DMatrix, DVector};
use swarmfit::array::perceptron::{Differentiable, Perceptron};
use swarmfit::backend::cpu::Executor;
use swarmfit::backend::{Backend, NEVER};
use swarmfit::fit::leapfrog::{Chart, Frame, Guide, Landscape, Trajectory, integrate};
use swarmfit::rng::Philox;

use crate::common::{Suite, on};
use crate::{assert_close, named};

/// The dimensions, the frames, the hidden units and the outputs.
const SHAPES: [[usize; 4]; 4] = [[1, 1, 64, 4], [12, 1, 128, 52], [5, 3, 64, 8], [100, 1, 128, 64]];
/// Frames lie so far apart along the first coordinate, which no trajectory crosses.
const APART: f64 = 50.0;

/// Gives `check` a random landscape of each shape, and so many trajectories in it. Most of them soon meet a bound.
fn for_each_landscape(count: usize, step: f64, check: impl Fn(&Landscape, Vec<Trajectory>)) {
    for [size, frames, hidden, outputs] in SHAPES {
        let mut random = Philox::new(size as u64, 0, 0);
        let network = Perceptron::new(frames * (size + 1), hidden, outputs, &mut random);
        let mut normals = |count: usize, by: f64| Vec::from_iter((0..count).map(|_| by * random.normal_double()));
        let mut triangle = |size: usize| {
            let noise = DMatrix::from_vec(size, size, normals(size * size, 0.2 / (size as f64).sqrt()));
            noise.lower_triangle() + DMatrix::identity(size, size)
        };
        let frame = |place: usize| Frame {
            mean: Vec::from_iter((0..size).map(|at| if at == 0 { APART * place as f64 } else { 0.1 })),
            whitening: triangle(size).transpose().as_slice().into(),
        };
        let chart = Chart { frames: (0..frames).map(frame).collect(), deviation: 1.0 };
        let [covariance, curvature] = [size, outputs].map(triangle).map(|factor| &factor * factor.transpose());
        let single = |values: &[f64]| Vec::from_iter(values.iter().map(|&value| value as f32));
        let (centre, slopes) = (single(&normals(outputs, 0.3)), single(&normals(outputs, 3.0)));
        let curvature = single((10.0 * curvature).as_slice());
        let guide = Guide { chart: &chart, network: Differentiable::new(&network), centre, slopes, curvature };
        let priors = normals(size, 1.0).into_iter().map(|slope| [0.2, slope, -0.01]).collect();
        let mut ends = vec![[-1.0, 1.0]; size];
        ends[0][1] += APART * (frames - 1) as f64;
        let trajectory = |number: usize| {
            let mut point = Vec::from_iter(normals(size, 1.0).into_iter().map(f64::tanh));
            point[0] += APART * (number % frames) as f64;
            Trajectory { point, velocity: normals(size, 1.0), step, ln_densities: [f64::NAN; 2] }
        };
        check(&Landscape { guide, power: 0.7, priors, ends, covariance }, (0..count).map(trajectory).collect());
    }
}

fn integrated(landscape: &Landscape, starts: &[Trajectory], steps: usize, backend: Backend) -> Vec<Trajectory> {
    let mut all = starts.to_vec();
    integrate(landscape, &mut all, steps, (backend, Executor::new(&on(backend), NEVER).unwrap())).unwrap();
    all
}

fn plain_ln_density(Landscape { guide, power, priors, .. }: &Landscape, point: &[f64]) -> f64 {
    let (size, place) = (point.len(), (point[0] / APART).round() as usize);
    let Frame { mean, whitening } = &guide.chart.frames[place];
    let gaps = DVector::from_column_slice(point) - DVector::from_column_slice(mean);
    let mut inputs = vec![0.0; guide.chart.inputs()];
    for (at, own) in (DMatrix::from_row_slice(size, size, whitening) * gaps).iter().chain(&[1.0]).enumerate() {
        inputs[place * (size + 1) + at] = *own as f32;
    }
    let outputs = guide.network.network.predict(&inputs).unwrap();
    let (width, changes) = (outputs.len(), DVector::from_vec(outputs) - DVector::from_column_slice(&guide.centre));
    let bend = DMatrix::from_column_slice(width, width, &guide.curvature) * &changes;
    let ln_likelihood = -(DVector::from_column_slice(&guide.slopes) + bend / 2.0).dot(&changes);
    let ln_prior =
        |(at, [place, slope, bend]): (&f64, &[f64; 3])| slope * (at - place) + bend * (at - place).powi(2) / 2.0;
    power * f64::from(ln_likelihood) + point.iter().zip(priors).map(ln_prior).sum::<f64>()
}

fn trajectories_keep_their_energy_and_stay_within_the_bounds(backend: Backend) {
    for_each_landscape(30, 0.002, |landscape, starts| {
        let mass = landscape.covariance.clone().try_inverse().unwrap();
        let kinetic = |one: &Trajectory| {
            let velocity = DVector::from_column_slice(&one.velocity);
            velocity.dot(&(&mass * &velocity)) / 2.0
        };
        let (mut lost, mut exchanged) = (0.0, 0.0);
        for (start, end) in starts.iter().zip(integrated(landscape, &starts, 200, backend)) {
            let truth = [start, &end].map(|one| plain_ln_density(landscape, &one.point));
            assert_close(&end.ln_densities, &truth, [1e-5, 1e-4], "the densities");
            assert!(end.point.iter().zip(&landscape.ends).all(|(at, [low, high])| low <= at && at <= high));
            lost += (kinetic(&end) - kinetic(start) - (truth[1] - truth[0])).abs();
            exchanged += (truth[1] - truth[0]).abs();
        }
        assert!(lost < 0.02 * exchanged, "{lost} of {exchanged}");
    });
}

fn a_trajectory_that_is_turned_round_returns(backend: Backend) {
    // One launch does not take so many.
    for_each_landscape(2051, 0.05, |landscape, starts| {
        let mut ends = integrated(landscape, &starts, 4, backend);
        ends.iter_mut().flat_map(|one| &mut one.velocity).for_each(|speed| *speed = -*speed);
        for ((start, end), back) in starts.iter().zip(&ends).zip(integrated(landscape, &ends, 4, backend)) {
            assert!(start.point != end.point);
            assert_close(&back.point, &start.point, [0.0, 1e-5], "the point");
        }
    });
}

fn a_lost_trajectory_ends_in_nan_and_spoils_no_other(backend: Backend) {
    for_each_landscape(6, 0.05, |landscape, mut starts| {
        let before = integrated(landscape, &starts, 4, backend);
        (starts[1].step, starts[2].velocity[0]) = (1e9, f64::NAN);
        for (at, (old, new)) in before.iter().zip(integrated(landscape, &starts, 4, backend)).enumerate() {
            assert!(if at == 1 || at == 2 { new.point[0].is_nan() } else { new.point == old.point }, "{at}");
        }
    });
}

pub fn the_back_ends_take_the_same_steps(gpu: Backend) {
    for_each_landscape(7, 0.05, |landscape, starts| {
        let [found, truth] = [gpu, Backend::Cpu].map(|backend| integrated(landscape, &starts, 4, backend));
        for (found, truth) in found.iter().zip(truth) {
            assert_close(&found.point, &truth.point, [0.0, 1e-5], "the point");
            assert_close(&found.velocity, &truth.velocity, [0.0, 1e-4], "the velocity");
        }
    });
}

pub fn add(suite: Suite) -> Suite {
    suite
        .on_both(named![
            trajectories_keep_their_energy_and_stay_within_the_bounds,
            a_trajectory_that_is_turned_round_returns,
            a_lost_trajectory_ends_in_nan_and_spoils_no_other,
        ])
        .on(&[Backend::Gpu], named![the_back_ends_take_the_same_steps])
}
