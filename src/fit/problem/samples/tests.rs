use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::*;
use crate::backend::compile::{Precision, SourceFile, UserCode};
use crate::fit::problem::Observed;
use crate::model::{Model, Parameters, user};

/// One of several kinds of output: a choice, counts, a grid, plain, heavy-tailed, with a point mass, or far from 0.
fn value_of(kind: usize, random: &mut Xoshiro256PlusPlus) -> f64 {
    let normal: f64 = random.sample(StandardNormal);
    match kind {
        0 => f64::from(normal > 0.5),
        1 => (4.0 * normal.exp()).floor(),
        2 => (10.0 * normal).round() / 40.0,
        3 => normal,
        4 => normal / random.sample::<f64, _>(StandardNormal),
        5 => normal.max(0.0),
        _ => 1e9 + 1e-3 * normal,
    }
}

fn experiment_of(data: Vec<f64>, columns: usize) -> Experiment {
    let file = SourceFile { name: "empty.cu".into(), text: "void model() {}".into() };
    let code = UserCode::new(vec![file], Vec::new(), Precision::Double).unwrap();
    let settings = user::Settings::new(code, user::output_steps(columns as u64).unwrap());
    let model = Model::of_user(settings, Parameters::named(vec!["a".into()]).unwrap()).unwrap();
    Experiment { observed: Observed::Samples, ..Experiment::new(model, data) }
}

#[test]
fn every_row_falls_whole_in_cells_that_have_a_volume() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..600 {
        let (rows, columns) = ([1, 2, 5, 30, 400][case % 5], 1 + case % 3);
        let kinds: Vec<usize> = (0..columns).map(|_| random.random_range(0..7)).collect();
        let mut data: Vec<f64> = (0..rows * columns).map(|at| value_of(kinds[at / rows], &mut random)).collect();
        data.iter_mut().skip(rows).step_by(7).for_each(|value| *value = f64::NAN);
        let experiment = experiment_of(data, columns);
        let samples = Samples::new(&experiment, 1.0, case % 2 == 0).unwrap();
        let counts = samples.counts(&experiment.data, |_, place| place);
        for Pattern { cells, rows, .. } in &samples.patterns {
            let in_data_cells: f64 = counts[cells.start + FAR.len()..cells.end].iter().sum();
            // Open tails leave out the furthest of Cauchy's values.
            let left_out = if case % 2 == 1 && kinds.contains(&4) { 0.5 } else { 1e-12 };
            assert!(
                (in_data_cells / rows.len() as f64 - 1.0).abs() <= left_out,
                "case {case}, {kinds:?}: {in_data_cells}"
            );
        }
        assert!(samples.volumes.iter().all(|volume| *volume > 0.0 && volume.is_finite()), "case {case}, {kinds:?}");
        for Node { first_branch, branches, .. } in &samples.cells.nodes {
            let own = &samples.cells.branches[*first_branch as usize..][..*branches as usize];
            assert!(own.is_sorted_by(|a, b| a.position <= b.position), "case {case}, {kinds:?}");
        }
    }
}

#[test]
fn a_cells_volume_is_the_integral_of_its_share() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for (kind, step) in [(1, 1.0), (3, 1e-4)] {
        let experiment = experiment_of((0..300).map(|_| value_of(kind, &mut random)).collect(), 1);
        let samples = Samples::new(&experiment, 1.0, true).unwrap();
        let mut integrals = vec![0.0; samples.cells.count()];
        for place in (-100_000..100_000).map(|at| f64::from(at) * step) {
            samples.cells.sort(0, &|_| place, &mut |cell, share| integrals[cell] += share * step);
        }
        let counts = samples.counts(&experiment.data, |_, place| place);
        for ((integral, volume), _) in
            integrals.iter().zip(&samples.volumes).zip(counts).filter(|(_, count)| *count > 0.0)
        {
            assert!((integral / volume - 1.0).abs() < 0.01, "kind {kind}: {integral} and {volume}");
        }
    }
}
