//! Neighbours must be those that sorting the whole matrix gives, to the bit.

use proptest::prelude::*;
use swarmfit::array::distance::{Distance, Metric, NeighborMethod, Wanted, nearest};
use swarmfit::array::{Execution, Points, Real};
use swarmfit::backend::{Backend, Device, Launch};
use swarmfit::error::Status;

use crate::common::Suite;
use crate::plain::{self, Table, blobs};
use crate::{all_distances, assert_interruptible, assert_refused, assert_same, for_all, named, on, pdist2, wide};

fn exhaustive(count: u64) -> Wanted {
    Wanted { method: NeighborMethod::Exhaustive, ..Wanted::nearest(count) }
}

fn check<T: Real>(x: &Table, y: &Table, distance: Distance, wanted: Wanted, execution: &Execution) -> NeighborMethod {
    let found = nearest::<T>(&x.points(), &y.points(), distance, wanted, execution).unwrap();
    let (mut rows, mut distances, mut starts) = (Vec::<u32>::new(), Vec::new(), vec![0]);
    for all in pdist2::<T>(x, y, distance, execution).chunks(x.rows()) {
        let (order, count) = (plain::order(all, wanted.farthest), x.rows().min(wanted.count as usize));
        let ties = |row: &&u32| wanted.include_ties && all[**row as usize] == all[order[count - 1] as usize];
        let own = &order[..count + order[count..].iter().take_while(ties).count()];
        rows.extend(own);
        distances.extend(own.iter().map(|&row| all[row as usize]));
        starts.push(rows.len() as u64);
    }
    let what = format!("{:?}, {} of {}", distance.metric, wanted.count, x.rows());
    assert_same(&wide(&found.distances), &distances, &what);
    assert!(found.rows == rows, "the rows of {what}");
    assert_eq!(found.starts, wanted.include_ties.then_some(starts));
    found.method
}

fn they_are_the_first_of_the_sorted_matrix(backend: Backend) {
    let cases = (any::<u64>(), 40..1500usize, 1..140usize, 2..10usize, 1..45u64, any::<[bool; 4]>());
    for_all(10, cases, |(seed, rows, queries, columns, count, [is_coarse, has_nan, farthest, include_ties])| {
        let make = |seed, rows| Table::random(seed, rows, columns).coarse_if(is_coarse);
        let (mut x, mut y) = (make(seed, rows), make(!seed, queries));
        if has_nan {
            (x.all[1][0], y.all[queries / 2][1]) = (f64::NAN, f64::NAN);
        }
        let wanted = Wanted { farthest, include_ties, ..exhaustive(count) };
        for (index, distance) in (0..).zip(all_distances()) {
            let check = if (seed ^ index) & 1 == 0 { check::<f32> } else { check::<f64> };
            check(&x, &y, distance, wanted, &on(backend));
        }
    });
}

fn many_neighbours_sorted_data_and_duplicates_work(backend: Backend) {
    let (random, y) = (Table::random(1, 30_000, 2), Table::random(2, 5, 2));
    let mut sorted = random.clone();
    sorted.all.sort_by(|a, b| b[0].total_cmp(&a[0]));
    let mostly_nan = random.clone().map(|value| if value > -0.97 { f64::NAN } else { value });
    let streamed = Execution { slab_bytes: Some(50_000), ..on(backend) };
    for x in [&random, &sorted, &random.clone().coarse_if(true), &random.clone().map(|_| 1.0), &mostly_nan] {
        for (count, farthest) in [(1, false), (64, true), (65, false), (512, false), (1300, true), (2600, false)] {
            let wanted = Wanted { farthest, ..exhaustive(count) };
            check::<f32>(x, &y, Distance::default(), wanted, &on(backend));
        }
        check::<f64>(x, &y, Metric::Cityblock.into(), exhaustive(600), &streamed);
        check::<f32>(x, &y, Metric::Cityblock.into(), Wanted { include_ties: true, ..exhaustive(3) }, &on(backend));
    }
    check::<f64>(&y, &random, Distance::default(), exhaustive(9), &Execution { slab_bytes: Some(1 << 24), ..streamed });
}

/// Sizes at which the GPU screens with tensor cores, and data that half precision cannot tell apart.
fn screening_leaves_the_neighbours_of_direct_differences(gpu: Backend) {
    fn check<T: Real>(x: &Table, queries: usize, count: u64, execution: &Execution, what: &str) {
        let (x, y) = (x.part(queries / 2..x.rows()).points::<T>(), x.part(0..queries).points::<T>());
        let [found, truth] = [execution, &on(Backend::Cpu)]
            .map(|execution| nearest(&x, &y, Distance::default(), exhaustive(count), execution).unwrap());
        assert_same(&wide(&found.distances), &wide(&truth.distances), what);
        assert!(found.rows == truth.rows, "the rows of {what}, in {} columns", x.columns());
    }
    for (columns, rows, count) in [(9, 150_001, 1), (40, 80_000, 70), (128, 40_003, 10), (150, 30_000, 3)] {
        let (queries, random) = ((1 << 32) / (columns * rows) * 11 / 10, Table::random(1, rows, columns));
        let (mut with_outliers, mut sorted) = (random.clone(), random.clone());
        for (row, value) in [(3, 1e4), (7000, 1e9), (7001, f64::NAN), (9000, f64::INFINITY), (9900, -1e30)] {
            with_outliers.all[row][1] = value;
        }
        sorted.all[queries..].sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut with_a_blind_query = random.clone();
        with_a_blind_query.all[5][0] = f64::NAN;
        let cases = [
            ("outliers", with_outliers),
            ("a query with a NaN", with_a_blind_query),
            ("sorted points", sorted),
            ("an offset", random.clone().map(|value| 1e4 + value)),
            ("squares that underflow", random.clone().map(|value| 1e-22 * value)),
            ("ties", random.clone().coarse_if(true)),
            ("tight blobs", blobs(rows, columns, 20, 1e-4)),
        ];
        cases.iter().for_each(|(what, x)| check::<f32>(x, queries, count, &on(gpu), what));
        check::<f32>(&random, queries, count, &Execution { slab_bytes: Some(3 << 20), ..on(gpu) }, "slabs");
        check::<f64>(&random.map(|value| 1e-60 * value), queries, count, &on(gpu), "tiny doubles");
    }
}

/// Two sums a rounding apart can have one root, and then the lower row must win.
fn ties_are_those_of_the_reported_distances(backend: Backend) {
    let rows: Vec<[f64; 2]> = (0..400).map(|row| [1.0, 1e-5 * f64::from(400 - row)]).collect();
    for farthest in [false, true] {
        let wanted = Wanted { farthest, ..exhaustive(3) };
        check::<f32>(&Table::of(&rows), &Table::of(&[[0.0, 0.0]]), Distance::default(), wanted, &on(backend));
    }
}

fn empty_sets_give_empty_results_and_bad_counts_are_refused(backend: Backend) {
    let (x, none) = (Table::random(1, 20, 3).points::<f32>(), Table::random(1, 0, 3).points::<f32>());
    let search = |x, y, wanted| nearest(x, y, Distance::default(), wanted, &on(backend));
    for include_ties in [false, true] {
        let wanted = Wanted { include_ties, ..Wanted::nearest(4) };
        let (of_none, for_none) = (search(&none, &x, wanted).unwrap(), search(&x, &none, wanted).unwrap());
        assert!(of_none.rows.is_empty() && of_none.count == 0 && for_none.rows.is_empty() && for_none.count == 4);
    }
    assert_refused(search(&x, &x, Wanted::nearest(0)), Status::BadValue, "K must be 1 or more");
    let by_tree = Wanted { method: NeighborMethod::KdTree, ..Wanted::nearest(1) };
    assert_refused(nearest(&x, &x, Metric::Cosine.into(), by_tree, &on(backend)), Status::BadValue, "'cosine'");
    let long = Points::new("X", vec![0.0f32; 1 << 21], 1 << 21, 1).unwrap();
    assert_refused(search(&long, &long, Wanted::nearest(1 << 21)), Status::HostMemory, "MiB");
}

fn more_than_2_to_the_31_pairs_need_no_matrix(backend: Backend) {
    // Row r lies at 7919 r modulo 70,001, which visits each whole number once.
    let place = |row: u32| (7919 * row % 70_001) as f32;
    let x = Points::new("X", Vec::from_iter((0..70_001).map(place)), 70_001, 1).unwrap();
    let y = Points::new("Y", Vec::from_iter((0..31_000).map(|query| query as f32 + 0.25)), 31_000, 1).unwrap();
    let found = nearest(&x, &y, Metric::Cityblock.into(), exhaustive(1), &on(backend)).unwrap();
    assert!(found.rows.into_iter().map(place).eq((0..31_000).map(|query| query as f32)));
    assert_eq!(found.distances, [0.25; 31_000]);
}

fn an_interrupt_stops_a_search(backend: Backend) {
    let x = Table::random(1, 400_000, 4).points::<f32>();
    assert_interruptible(backend, |execution| nearest(&x, &x, Distance::default(), exhaustive(5), execution).map(drop));
}

fn the_tree_finds_the_same(_: Backend) {
    let cases = (any::<u64>(), 1..3000usize, 1..6usize, 1..30u64, 1..80u64, any::<[bool; 2]>());
    for_all(16, cases, |(seed, rows, columns, count, bucket_size, [is_coarse, include_ties])| {
        let make = |seed, rows| Table::random(seed, rows, columns).coarse_if(is_coarse);
        let (x, mut y) = (make(seed, rows), make(!seed, 40));
        (y.all[3][0], y.all[4][0]) = (f64::NAN, f64::INFINITY);
        let wanted = Wanted { method: NeighborMethod::KdTree, bucket_size, include_ties, ..Wanted::nearest(count) };
        for distance in all_distances().into_iter().filter(|distance| distance.metric.suits_a_tree()) {
            let check = if seed & 1 == 0 { check::<f32> } else { check::<f64> };
            assert_eq!(check(&x, &y, distance, wanted, &on(Backend::Cpu)), NeighborMethod::KdTree);
        }
    });
}

fn the_tree_is_chosen_for_many_queries_in_few_columns(_: Backend) {
    let method = |x: &Table, queries| {
        let launch = Launch { device: Device::Cpu, threads: Some(2), ..Launch::default() };
        let (y, execution) = (x.part(0..queries).points::<f64>(), Execution { launch, ..on(Backend::Cpu) });
        nearest(&x.points(), &y, Distance::default(), Wanted::nearest(3), &execution).unwrap().method
    };
    let mut flat = Table::random(1, 20_000, 2);
    assert_eq!(method(&flat, 5000), NeighborMethod::KdTree);
    assert_eq!(method(&flat, 3), NeighborMethod::Exhaustive);
    assert_eq!(method(&Table::random(1, 3000, 30), 3000), NeighborMethod::Exhaustive);
    flat.all[19_000][1] = f64::NAN;
    assert_eq!(method(&flat, 5000), NeighborMethod::Exhaustive);
}

pub fn add(suite: Suite) -> Suite {
    suite
        .on_both(named![
            they_are_the_first_of_the_sorted_matrix,
            many_neighbours_sorted_data_and_duplicates_work,
            ties_are_those_of_the_reported_distances,
            empty_sets_give_empty_results_and_bad_counts_are_refused,
            more_than_2_to_the_31_pairs_need_no_matrix,
            an_interrupt_stops_a_search,
        ])
        .on(&[Backend::Gpu], named![screening_leaves_the_neighbours_of_direct_differences])
        .on(&[Backend::Cpu], named![the_tree_finds_the_same, the_tree_is_chosen_for_many_queries_in_few_columns])
}
