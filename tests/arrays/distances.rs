//! Matrices of distances.

use std::collections::HashMap;

use proptest::prelude::*;
use swarmfit::array::distance::{Distance, Metric, between, within};
use swarmfit::array::{Execution, Output, Points, Real};
use swarmfit::backend::cpu::lanes::Instructions;
use swarmfit::backend::{Backend, Device, Launch};
use swarmfit::error::Status;
use swarmfit::named::Named;

use crate::common::{Suite, gpu};
use crate::plain::{self, Table};
use crate::{
    all_distances, assert_close, assert_interruptible, assert_refused, assert_same, for_all, named, on, pdist, pdist2,
};

fn tolerance<T: Real>(metric: Metric, columns: usize) -> [f64; 2] {
    let error = (columns + 20) as f64 * T::EPSILON.wide();
    match metric {
        // Here it is the plain formula that loses digits.
        Metric::Cosine | Metric::Correlation | Metric::Spearman => [error, error],
        Metric::Mahalanobis => [error + 1e-11, 0.0],
        _ => [error, 0.0],
    }
}

fn below_the_diagonal(square: &[f64], rows: usize) -> Vec<f64> {
    (0..rows).flat_map(|column| &square[column * rows..][column + 1..rows]).copied().collect()
}

fn check<T: Real>(x: &Table, y: &Table, distance: Distance, backend: Backend) {
    let (name, truth) = (distance.metric.name(), plain::distances(x, y, distance));
    assert_close(&pdist2::<T>(x, y, distance, &on(backend)), &truth, tolerance::<T>(distance.metric, x.columns), name);
    let square = pdist2::<T>(x, x, distance, &on(backend));
    assert_same(&pdist::<T>(x, distance, &on(backend)), &below_the_diagonal(&square, x.rows()), name);
}

fn every_metric_matches_plain_code(backend: Backend) {
    let rows = || prop_oneof![1..6usize, 60..70usize, 120..140usize];
    let cases = (any::<u64>(), rows(), rows(), 2..20usize, any::<[bool; 2]>());
    for_all(20, cases, |(seed, x_rows, y_rows, columns, [is_coarse, has_nan])| {
        let make = |seed, rows| Table::random(seed, rows, columns).coarse_if(is_coarse);
        let (mut x, mut y) = (make(seed, x_rows), make(!seed, y_rows));
        if has_nan {
            (x.all[x_rows / 2][columns - 1], y.all[0][0]) = (f64::NAN, f64::NAN);
        }
        let needs_rows = |distance: &Distance| matches!(distance.metric, Metric::Seuclidean | Metric::Mahalanobis);
        for distance in all_distances().into_iter().filter(|distance| x_rows >= 60 || !needs_rows(distance)) {
            check::<f32>(&x, &y, distance, backend);
            check::<f64>(&x, &y, distance, backend);
        }
    });
}

fn awkward_sizes_match_plain_code(backend: Backend) {
    let sizes = [
        [1, 1, 1],
        [1, 4100, 3],
        [4100, 1, 2],
        [2049, 5, 1],
        [257, 515, 8],
        [67, 9, 513],
        [3, 5, 1100],
        [128, 256, 16],
    ];
    for [x_rows, y_rows, columns] in sizes {
        let (x, y, scales) = (Table::random(1, x_rows, columns), Table::random(2, y_rows, columns), vec![0.3; columns]);
        let scaled = Distance { metric: Metric::Seuclidean, parameter: Some(&scales) };
        for distance in [Metric::Euclidean.into(), Metric::Cityblock.into(), Metric::Jaccard.into(), scaled] {
            let (truth, metric) = (plain::distances(&x, &y, distance), distance.metric);
            assert_close(
                &pdist2::<f32>(&x, &y, distance, &on(backend)),
                &truth,
                tolerance::<f32>(metric, columns),
                "single",
            );
            assert_close(
                &pdist2::<f64>(&x, &y, distance, &on(backend)),
                &truth,
                tolerance::<f64>(metric, columns),
                "double",
            );
        }
    }
    check::<f32>(&Table::random(3, 2100, 2), &Table::random(4, 2, 2), Metric::Euclidean.into(), backend);
}

fn every_metric_matches_scipy(backend: Backend) {
    let numbers = |text: &str| text.split(',').map(|number| number.parse().unwrap()).collect::<Vec<f64>>();
    let lines = include_str!("../data/scipy_distances.csv").lines().map(|line| line.split_once(',').unwrap());
    let stored: HashMap<&str, Vec<f64>> = lines.map(|(name, values)| (name, numbers(values))).collect();
    for (name, metric) in Metric::named() {
        let prepare = |value| if metric == Metric::Jaccard { f64::from(value > 0.0) } else { value };
        let [x, y] = ["x", "y"].map(|name| Table::from_columns(&stored[name], 5).map(prepare));
        let distance = Distance { metric, parameter: (metric == Metric::Minkowski).then_some(&[2.5]) };
        assert_close(&pdist2::<f64>(&x, &y, distance, &on(backend)), &stored[name], [1e-13, 1e-15], name);
    }
}

fn a_common_offset_costs_no_digits(backend: Backend) {
    let found = pdist2::<f32>(&Table::of(&[[512695.0]]), &Table::of(&[[512804.0]]), Distance::default(), &on(backend));
    assert_eq!(found, [109.0]);
    let [x, y] = [1, 2].map(|seed| Table::random(seed, 70, 6).map(|value| (20.0 * value).round()));
    let moves = |distance: &Distance| !matches!(distance.metric, Metric::Cosine | Metric::Jaccard);
    for distance in all_distances().into_iter().filter(moves) {
        let (truth, metric) = (plain::distances(&x, &y, distance), distance.metric);
        let far = |offset: f64| [&x, &y].map(|points| points.clone().map(|value| value + offset));
        let ([x, y], [x_farther, y_farther]) = (far(8e6), far(4e15));
        assert_close(
            &pdist2::<f32>(&x, &y, distance, &on(backend)),
            &truth,
            tolerance::<f32>(metric, 6),
            metric.name(),
        );
        let found = pdist2::<f64>(&x_farther, &y_farther, distance, &on(backend));
        assert_close(&found, &truth, tolerance::<f64>(metric, 6), metric.name());
    }
}

fn a_point_is_at_zero_from_itself_and_no_distance_is_negative(backend: Backend) {
    let x = Table::random(5, 131, 37).map(|value| 1e3 + value);
    for distance in all_distances() {
        let all = pdist2::<f32>(&x, &x, distance, &on(backend));
        assert!(all.iter().step_by(132).all(|&own| own == 0.0), "{:?}", distance.metric);
        assert!(all.iter().all(|&value| value >= 0.0), "{:?}", distance.metric);
    }
    // The usual formula gives 0 or 1e-16 for this angle.
    let found =
        pdist2::<f64>(&Table::of(&[[1.0, 0.0]]), &Table::of(&[[1.0, 1e-10]]), Metric::Cosine.into(), &on(backend));
    assert_close(&found, &[0.5e-20], [1e-9, 0.0], "a small angle");
}

fn a_value_depends_on_nothing_but_its_pair(backend: Backend) {
    let (x, y, scales) = (Table::random(6, 700, 11), Table::random(7, 300, 11), [0.7; 11]);
    let covariance: Vec<f64> = (0..121).map(|at| if at % 12 == 0 { 2.0 } else { 0.1 }).collect();
    for mut distance in all_distances() {
        match distance.metric {
            Metric::Seuclidean => distance.parameter = Some(&scales),
            Metric::Mahalanobis => distance.parameter = Some(&covariance),
            _ => {}
        }
        let (all, name) = (pdist2::<f32>(&x, &y, distance, &on(backend)), distance.metric.name());
        assert_same(
            &pdist2::<f32>(&x.part(650..651), &y.part(299..300), distance, &on(backend)),
            &[all[299 * 700 + 650]],
            name,
        );
        let streamed = Execution { slab_bytes: Some(12_000), ..on(backend) };
        assert_same(&pdist2::<f32>(&x, &y, distance, &streamed), &all, name);
        assert_same(&pdist::<f32>(&y, distance, &streamed), &pdist::<f32>(&y, distance, &on(backend)), name);

        let uses_pow = distance.metric == Metric::Minkowski && distance.parameter.is_some();
        let slack = if uses_pow && backend == Backend::Gpu { 2e-6 } else { 0.0 };
        for (threads, instructions) in [(1, Instructions::Portable), (3, Instructions::Avx2), (5, Instructions::Avx512)]
        {
            let launch = Launch { threads: Some(threads), instructions: Some(instructions), ..on(Backend::Cpu).launch };
            assert_close(&pdist2::<f32>(&x, &y, distance, &Execution { launch, ..streamed }), &all, [slack, 0.0], name);
        }
    }
}

/// The CPU writes these past its caches, in columns of every alignment. The bands are too small for that.
fn large_results_equal_their_parts(backend: Backend) {
    fn check<T: Real>(rows: usize, distance: Distance, execution: &Execution) {
        let x = Table::random(8, rows, 3);
        let in_bands = (0..rows).step_by(300).map(|first| x.part(first..rows.min(first + 300)));
        let truth: Vec<f64> = in_bands.flat_map(|y| pdist2::<T>(&x, &y, distance, execution)).collect();
        assert_same(&pdist2::<T>(&x, &x, distance, execution), &truth, "pdist2");
        assert_same(&pdist::<T>(&x, distance, execution), &below_the_diagonal(&truth, rows), "pdist");
    }
    for instructions in [Instructions::Avx2, Instructions::Avx512] {
        let launch = Launch { instructions: Some(instructions), ..on(backend).launch };
        check::<f64>(2115, Metric::Euclidean.into(), &Execution { launch, ..on(backend) });
        check::<f32>(2901, Metric::Cityblock.into(), &Execution { launch, ..on(backend) });
    }
}

/// Columns of zeros add nothing, but take the CPU from its loop for few columns to its loop for many.
fn few_columns_give_the_bits_of_many(backend: Backend) {
    fn check<T: Real>(x: &Table, y: &Table, distance: Distance, execution: &Execution) {
        let [wide_x, wide_y] = [x, y].map(|table| table.widened(20));
        assert_same(
            &pdist2::<T>(x, y, distance, execution),
            &pdist2::<T>(&wide_x, &wide_y, distance, execution),
            "pdist2",
        );
        assert_same(&pdist::<T>(y, distance, execution), &pdist::<T>(&wide_y, distance, execution), "pdist");
    }
    let shapes = (prop_oneof![1..140usize, 8100..8400usize], prop_oneof![1..40usize, 500..600usize], 1..=13usize);
    for_all(60, (shapes, 0..3usize, 0..3usize), |((x_rows, y_rows, columns), metric, level)| {
        let y_rows = if x_rows > 1000 { y_rows % 40 + 1 } else { y_rows };
        let (x, y) = (Table::random(1, x_rows, columns), Table::random(2, y_rows, columns));
        let distance = [Metric::Euclidean, Metric::Cityblock, Metric::Cosine][metric].into();
        let instructions = Some([Instructions::Portable, Instructions::Avx2, Instructions::Avx512][level]);
        let execution = Execution { launch: Launch { instructions, ..on(backend).launch }, ..on(backend) };
        check::<f32>(&x, &y, distance, &execution);
        check::<f64>(&x, &y, distance, &execution);
    });
}

fn special_values_follow_the_rules(backend: Backend) {
    let of = |x: [f64; 2], y: [f64; 2], metric: Metric, parameter: Option<&[f64]>| {
        pdist2::<f64>(&Table::of(&[x]), &Table::of(&[y]), Distance { metric, parameter }, &on(backend))[0]
    };
    let inf = f64::INFINITY;
    assert_eq!(of([3.0, 4.0], [0.0; 2], Metric::Minkowski, Some(&[inf])), 4.0);
    assert_eq!(of([0.0; 2], [0.0; 2], Metric::Jaccard, None), 0.0);
    assert_eq!(of([1.0, 2.0], [1.0, 3.0], Metric::Jaccard, None), 0.5);
    assert_eq!(of([inf, inf], [inf, -inf], Metric::Hamming, None), 0.5);
    assert_eq!(of([inf, 0.0], [0.0; 2], Metric::Seuclidean, Some(&[1.0, 2.0])), inf);
    assert_close(&[of([1e300, 0.0], [1e-300, 1e-300], Metric::Cosine, None)], &[1.0 - 0.5f64.sqrt()], [1e-15, 0.0], "");

    let x = Table::of(&[[1.0, 2.0, 5.0], [0.0, 0.0, 0.0], [0.1, 0.1, 0.1], [3.0, 1.0, 2.0]]);
    for (metric, nans, words) in [(Metric::Cosine, 3, "Row 2 of X is all zeros"), (Metric::Correlation, 5, "constant")]
    {
        let mut out = [0.0f64; 6];
        let facts = within(&x.points(), metric.into(), Output::Host(&mut out), &on(backend)).unwrap();
        assert_eq!(out.iter().filter(|value| value.is_nan()).count(), nans);
        assert!(facts.warnings[0].message.contains(words));
    }
    for distance in all_distances() {
        assert!(pdist2::<f64>(&x.part(0..0), &x, distance, &on(backend)).is_empty());
        assert!(pdist::<f32>(&x.part(0..1), distance, &on(backend)).is_empty());
    }
}

fn bad_input_is_refused(backend: Backend) {
    let x = Table::random(1, 9, 2);
    let attempt = |x: &Table, y: &Table, metric, parameter: Option<&[f64]>| {
        let mut out = vec![0.0f64; x.rows() * y.rows()];
        between(&x.points(), &y.points(), Distance { metric, parameter }, Output::Host(&mut out), &on(backend))
    };
    assert_refused(
        attempt(&x, &Table::random(1, 4, 3), Metric::Euclidean, None),
        Status::WrongShape,
        "2 columns of X; got a 4x3",
    );
    let refusals: [(Metric, &[f64], Status, &str); 7] = [
        (Metric::Minkowski, &[0.0], Status::BadValue, "P must be positive"),
        (Metric::Minkowski, &[f64::NAN], Status::BadValue, "got NaN"),
        (Metric::Seuclidean, &[1.0], Status::WrongShape, "Scale must be 2 values"),
        (Metric::Seuclidean, &[1.0, -1.0], Status::BadValue, "got -1"),
        (Metric::Mahalanobis, &[1.0, 2.0, 2.0, 1.0], Status::BadValue, "indefinite"),
        (Metric::Mahalanobis, &[1.0, 0.0, 0.5, 1.0], Status::BadValue, "not symmetric"),
        (Metric::Cosine, &[1.0], Status::BadValue, "left out"),
    ];
    for (metric, parameter, status, words) in refusals {
        assert_refused(attempt(&x, &x, metric, Some(parameter)), status, words);
    }
    let on_a_line = Table { all: x.all.iter().map(|row| vec![row[0], 0.1 * row[0]]).collect(), columns: 2 };
    assert_refused(attempt(&on_a_line, &x, Metric::Mahalanobis, None), Status::BadValue, "singular");
    assert_refused(attempt(&x.part(0..2), &x, Metric::Mahalanobis, None), Status::BadValue, "more than its 2 columns");
}

fn an_interrupt_stops_it(backend: Backend) {
    let (x, mut out) = (Table::random(1, 4000, 600).points::<f32>(), vec![0.0; 16_000_000]);
    let slow = Distance { metric: Metric::Minkowski, parameter: Some(&[0.7]) };
    assert_interruptible(backend, |execution| {
        between(&x, &x, slow, Output::Host(&mut out), &Execution { slab_bytes: Some(1 << 20), ..*execution }).map(drop)
    });
}

fn auto_keeps_small_and_flat_work_on_the_cpu() -> Result<(), String> {
    for rows in [100, 3000] {
        let (x, mut out) = (Table::random(1, rows, 2).points::<f64>(), vec![0.0; rows * rows]);
        let facts = between(&x, &x, Distance::default(), Output::Host(&mut out), &Execution::on(Device::Auto)).unwrap();
        assert_eq!(facts.backend, Backend::Cpu);
    }
    Ok(())
}

fn check_a_huge_triangle(backend: Backend) {
    const ROWS: usize = 65_600;
    let x = Points::new("X", (0..ROWS).map(|row| row as f32).collect::<Vec<_>>(), ROWS, 1).unwrap();
    let mut out = vec![0.0f32; ROWS * (ROWS - 1) / 2];
    within(&x, Metric::Cityblock.into(), Output::Host(&mut out), &on(backend)).unwrap();
    let mut rest = &out[..];
    for length in (1..ROWS).rev() {
        let column = rest.split_off(..length).unwrap();
        assert!(
            column.iter().zip(1..).fold(true, |all, (&found, gap): (_, i32)| all & (found == gap as f32)),
            "{length}"
        );
    }
}

fn a_result_of_more_than_2_to_the_31_pairs_is_right() -> Result<(), String> {
    if std::env::var_os("SWARMFIT_LARGE_TESTS").is_none() {
        return Err("it fills 8.6 GB; set SWARMFIT_LARGE_TESTS".into());
    }
    check_a_huge_triangle(Backend::Cpu);
    if gpu().is_ok() {
        check_a_huge_triangle(Backend::Gpu);
    }
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    suite
        .on_both(named![
            every_metric_matches_plain_code,
            awkward_sizes_match_plain_code,
            every_metric_matches_scipy,
            a_common_offset_costs_no_digits,
            a_point_is_at_zero_from_itself_and_no_distance_is_negative,
            a_value_depends_on_nothing_but_its_pair,
            large_results_equal_their_parts,
            few_columns_give_the_bits_of_many,
            special_values_follow_the_rules,
            bad_input_is_refused,
            an_interrupt_stops_it,
        ])
        .once(named![auto_keeps_small_and_flat_work_on_the_cpu, a_result_of_more_than_2_to_the_31_pairs_is_right])
}
