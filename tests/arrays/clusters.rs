//! k-means.

use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use strum::VariantArray;
use swarmfit::array::distance::Metric;
use swarmfit::array::kmeans::{
    ClusterDistance, ClusterLog, ClusterStart, Clusters, EmptyAction, NO_CLUSTER, Options, cluster,
};
use swarmfit::array::{Execution, Output, Real};
use swarmfit::backend::cpu::lanes::Instructions;
use swarmfit::backend::{Backend, Launch};
use swarmfit::error::Status;
use swarmfit::named::Named;

use crate::common::{Suite, assert_near, gpu, sized};
use crate::plain::{self, Table, blobs};
use crate::{assert_close, assert_interruptible, assert_refused, assert_same, for_all, named, on, pdist2, wide};

fn run<T: Real>(x: &Table, options: &Options, backend: Backend) -> Clusters<T> {
    let found = cluster(&x.points(), options, None, &on(backend)).unwrap();
    assert_eq!(found.facts.backend, backend);
    found
}

fn from(start: &[f64], columns: usize) -> Options<'_> {
    Options { given_start: Some(start), ..Options::new((start.len() / columns) as u64, 0) }
}

fn data_for(distance: ClusterDistance, seed: u64, rows: usize, columns: usize) -> Table {
    let is_binary = distance == ClusterDistance::Hamming;
    Table::random(seed, rows, columns).map(|value| if is_binary { f64::from(value > 0.0) } else { value })
}

#[track_caller]
fn assert_alike<T: Real>(found: &Clusters<T>, other: &Clusters<T>) {
    assert!(found.labels == other.labels && found.iterations == other.iterations, "the labels differ");
    assert_same(&wide(&found.centroids), &wide(&other.centroids), "centroids");
    assert_same(&found.totals, &other.totals, "totals");
}

fn all_five_distances_follow_plain_lloyd(backend: Backend) {
    let cases = (any::<u64>(), 40..500usize, 3..20usize, 1..40usize, prop_oneof![1..4u64, Just(100)]);
    for_all(10, cases, |(seed, rows, columns, clusters, max_iterations)| {
        for (name, distance) in ClusterDistance::named() {
            let x = data_for(distance, seed, rows, columns);
            let (start, mut all) = (x.part(0..clusters), vec![-1.0; rows * clusters]);
            let values = start.values();
            let options =
                Options { distance, max_iterations, empty_action: EmptyAction::Drop, ..from(&values, columns) };
            let found = cluster::<f64>(&x.points(), &options, Some(Output::Host(&mut all)), &on(backend)).unwrap();
            assert!(found.labels == plain::lloyd(distance, &x, &start, max_iterations), "{name}");

            let (centroids, slack) = (plain::centroids(distance, &x, &found.labels, clusters), [1e-13, 1e-13]);
            assert_close(&found.centroids, &centroids.values(), slack, name);
            let to =
                |centroid: &Vec<f64>| x.all.iter().map(|row| plain::to_centroid(distance, row, centroid)).collect();
            let truth: Vec<Vec<f64>> = centroids.all.iter().map(to).collect();
            assert_close(&all, &truth.concat(), slack, name);
            let mut sums = vec![0.0; clusters];
            found
                .labels
                .iter()
                .enumerate()
                .for_each(|(row, &label)| sums[label as usize] += truth[label as usize][row]);
            assert_close(&found.sums, &sums, slack, name);
            assert_eq!(found.has_converged, found.facts.warnings.is_empty());
        }
    });
}

fn centroids_that_do_not_fit_in_shared_memory_follow_it_too(backend: Backend) {
    for [rows, columns, clusters] in [[300, 601, 17], [1500, 9, 700], [5, 1, 5]] {
        let x = Table::random(3, rows, columns);
        let (start, values) = (x.part(0..clusters), x.part(0..clusters).values());
        for distance in [ClusterDistance::Sqeuclidean, ClusterDistance::Cityblock] {
            let options = Options { distance, max_iterations: 3, ..from(&values, columns) };
            assert!(run::<f64>(&x, &options, backend).labels == plain::lloyd(distance, &x, &start, 3));
        }
    }
}

fn a_seed_fixes_the_result_on_any_back_end(backend: Backend) {
    for ((_, distance), (_, start)) in ClusterDistance::named()
        .into_iter()
        .flat_map(|one| ClusterStart::named().into_iter().map(move |other| (one, other)))
    {
        if (distance, start) == (ClusterDistance::Hamming, ClusterStart::Uniform) {
            continue;
        }
        let x = data_for(distance, 4, sized(backend, 2500, 70_001) as usize, 7);
        let options = Options { distance, start, replicates: 2, max_iterations: 30, ..Options::new(9, 5) };
        let found = run::<f32>(&x, &options, backend);
        assert_ne!(found.totals[0], found.totals[1]);
        assert_ne!(found.totals, run::<f32>(&x, &Options { seed: 6, ..options }, backend).totals);
        for (threads, instructions) in [(3, Instructions::Avx2), (7, Instructions::Portable)] {
            let launch = Launch { threads: Some(threads), instructions: Some(instructions), ..on(Backend::Cpu).launch };
            assert_alike(&found, &cluster(&x.points(), &options, None, &Execution { launch, ..on(backend) }).unwrap());
        }
    }
}

/// Sizes at which the GPU screens with tensor cores, and data that half precision cannot tell apart.
fn screening_leaves_the_labels_of_direct_differences(backend: Backend) {
    fn check<T: Real>(x: &Table, clusters: usize, backend: Backend) {
        let start = x.part(0..clusters).values();
        let options =
            |max_iterations| Options { max_iterations, empty_action: EmptyAction::Drop, ..from(&start, x.columns) };
        let (before, after) = (run::<T>(x, &options(2), backend), run::<T>(x, &options(3), backend));
        let centroids = Table::from_columns(&wide(&before.centroids), x.columns);
        let all = pdist2::<T>(&centroids, x, Metric::SquaredEuclidean.into(), &on(backend));
        for ((all, &own), &label) in all.chunks(clusters).zip(&before.labels).zip(&after.labels) {
            let least = all.iter().copied().fold(f64::INFINITY, f64::min);
            let nearest = if all[own as usize] == least {
                own as usize
            } else {
                all.iter().position(|&one| one == least).unwrap()
            };
            assert_eq!(label as usize, nearest);
        }
        assert_alike(&after, &run::<T>(x, &options(3), Backend::Cpu));
    }
    for [columns, clusters] in [[9, 333], [32, 256], [100, 70], [150, 97]] {
        let rows = sized(backend, 2000, (1 << 28) / (columns * clusters) as u64 + 77) as usize;
        let mut with_an_outlier = Table::random(5, rows, columns);
        with_an_outlier.all[3][1] = 1e9;
        check::<f32>(&with_an_outlier, clusters, backend);
        check::<f32>(&Table::random(6, rows, columns).map(|value| f64::from((1e4 + value) as f32)), clusters, backend);
        check::<f32>(&Table::random(7, rows, columns).coarse_if(true), clusters, backend);
        check::<f32>(&blobs(rows, columns, 20, 1e-4), clusters, backend);
        check::<f64>(&Table::random(8, rows, columns).map(|value| 1e-40 * value), clusters, backend);
    }
}

fn the_scale_and_the_offset_do_not_matter(backend: Backend) {
    let x = Table::random(9, 900, 3).map(|value| (1e4 * value).round());
    let options = Options { tolerance: 1e-3, ..Options::new(6, 1) };
    let found = run::<f64>(&x, &options, backend);
    for (scale, offset) in [(1e-3, 0.0), (1e-120, 0.0), (1e120, 0.0), (1.0, 1e11)] {
        assert!(run::<f64>(&x.clone().map(|value| scale * value + offset), &options, backend).labels == found.labels);
    }
    let [exact, rough] = [0.0, 0.05].map(|tolerance| run::<f64>(&x, &Options { tolerance, ..options }, backend));
    assert!(rough.has_converged && rough.iterations < exact.iterations && rough.totals[0] > exact.totals[0]);

    // A far outlier leaves a small cluster's mean exact, and equal points are their own mean.
    let x = Table::of(&[[1e-3], [2e-3], [4e-3], [1e15 + 0.125], [1e15 + 0.125], [1e15 + 0.125]]);
    let found = run::<f64>(&x, &from(&[0.0, 1e15], 1), backend);
    assert_close(&found.centroids, &[7e-3 / 3.0, 1e15 + 0.125], [2e-16, 0.0], "means");
    assert_eq!(found.sums[1], 0.0);
}

fn greedy_seeding_finds_every_blob(backend: Backend) {
    let x = blobs(3000, 5, 30, 1e-3);
    for seed in 0..5 {
        let found = run::<f32>(&x, &Options::new(30, seed), backend);
        assert!(found.totals[0] < 0.01 && found.iterations == 2, "{:?}", found.totals);
    }
}

fn the_online_phase_ends_where_no_single_move_helps(backend: Backend) {
    for (name, distance) in ClusterDistance::named() {
        let (x, mut gain) = (data_for(distance, 10, 45, 14), 0.0);
        for seed in 0..4 {
            let options = Options { distance, ..Options::new(5, seed) };
            let found = run::<f64>(&x, &Options { online_phase: true, ..options }, backend);
            let total = plain::total(distance, &x, &found.labels, 5);
            assert_near(found.totals[0], total, 1e-11, name);
            for (row, to) in (0..45).flat_map(|row| (0..5).map(move |to| (row, to))) {
                let mut labels = found.labels.clone();
                labels[row] = to;
                assert!(plain::total(distance, &x, &labels, 5) >= total - 1e-10, "{name}: row {row} to {to}");
            }
            gain += run::<f64>(&x, &options, backend).totals[0] - total;
        }
        assert!(gain > 1e-3, "{name}");
    }
}

fn empty_clusters_do_as_they_are_told(backend: Backend) {
    let (x, start) = (Table::of(&[[0.0], [1.0], [2.0], [9.0], [20.0]]), [1.0, 500.0, 20.0]);
    let with =
        |empty_action| cluster::<f64>(&x.points(), &Options { empty_action, ..from(&start, 1) }, None, &on(backend));
    let (singleton, dropped) = (with(EmptyAction::Singleton).unwrap(), with(EmptyAction::Drop).unwrap());
    assert_eq!((singleton.labels, singleton.centroids), (vec![0, 0, 0, 1, 2], vec![1.0, 9.0, 20.0]));
    assert_same(&[dropped.centroids, dropped.sums].concat(), &[3.0, f64::NAN, 20.0, 50.0, 0.0, 0.0], "dropped");
    assert_refused(with(EmptyAction::Error), Status::EmptyCluster, "iteration 1");

    let two = [1.0, 500.0, 20.0, 0.0, 9.0, 20.0];
    let options = Options { clusters: 3, replicates: 2, empty_action: EmptyAction::Error, ..from(&two, 1) };
    let found = run::<f64>(&x, &options, backend);
    assert_same(&found.totals, &[f64::NAN, 2.0], "totals");
    assert!(found.facts.warnings[0].message.contains("1 of 2 replicates"));

    for &start in ClusterStart::VARIANTS {
        let found =
            run::<f32>(&Table::of(&[[1.0], [1.0], [1.0], [2.0]]), &Options { start, ..Options::new(3, 1) }, backend);
        assert!(found.has_converged && found.totals == [0.0] && (0..3).all(|cluster| found.labels.contains(&cluster)));
    }
}

fn rows_with_nan_are_left_out(backend: Backend) {
    for start in [ClusterStart::Plus, ClusterStart::Cluster] {
        let (whole, options) = (Table::random(11, 600, 3), Options { start, ..Options::new(4, 2) });
        let (mut x, mut all) = (whole.clone(), vec![0.0f32; 601 * 4]);
        x.all.insert(550, vec![0.0, f64::NAN, 0.0]);
        let mut found = cluster(&x.points(), &options, Some(Output::Host(&mut all)), &on(backend)).unwrap();
        assert!((0..all.len()).all(|at| all[at].is_nan() == (at % 601 == 550)));
        assert_eq!(found.labels.remove(550), NO_CLUSTER);
        assert_eq!(found.facts.warnings[0].identifier, c"stats:kmeans:MissingDataRemoved");
        assert_alike(&found, &run(&whole, &options, backend));
    }
}

fn the_log_and_the_times_describe_the_run(backend: Backend) {
    let (x, options) = (Table::random(12, 800, 2), Options::new(7, 3));
    let found = run::<f64>(&x, &Options { log: ClusterLog::Iter, ..options }, backend);
    let lines = found.log.lines().filter(|line| line.contains("batch"));
    let sums: Vec<f64> = lines.map(|line| line.split_whitespace().last().unwrap().parse().unwrap()).collect();
    assert!(sums.len() as u64 == found.iterations && sums.is_sorted_by(|a, b| a >= b), "{}", found.log);
    assert_near(sums[sums.len() - 1], found.totals[0], 1e-4, "the last sum");
    assert_alike(&found, &run(&x, &options, backend));
    assert!(found.iteration_seconds > 0.0 && found.iteration_seconds * found.iterations as f64 <= found.seconds);
    assert!(found.transfer_share < 1.0 && (found.transfer_share > 0.0) == (backend == Backend::Gpu));
}

fn bad_clusterings_are_refused(backend: Backend) {
    let (x, two) = (Table::of(&[[1.0, 2.0], [0.0, 0.0], [3.0, f64::NAN]]), Options::new(2, 0));
    let refuse = |x: &Table, options: Options, words| {
        assert_refused(cluster::<f32>(&x.points(), &options, None, &on(backend)), Status::BadValue, words)
    };
    refuse(&x, Options::new(0, 0), "k must be from 1 to the 3 rows");
    refuse(&x, Options::new(4, 0), "got 4");
    refuse(&x, Options::new(3, 0), "the 2 rows of X without NaN");
    refuse(&x, Options { distance: ClusterDistance::Cosine, ..two }, "all zeros for 'cosine'; got one in row 2");
    refuse(&x, Options { distance: ClusterDistance::Hamming, ..two }, "zeros and ones");
    refuse(&x, Options { replicates: 0, ..two }, "Replicates");
    refuse(&x, Options { tolerance: f64::NAN, ..two }, "Tolerance");
    refuse(&x, from(&[0.0, f64::NAN], 2), "Start must be finite");
    refuse(&Table::of(&[[1.0], [f64::INFINITY]]), two, "got Inf");
    refuse(&Table::of(&[[1.0], [1e30]]), two, "fit single precision");
    refuse(&Table::of(&[[0.0], [1e-25]]), two, "fit single precision");
}

fn an_interrupt_stops_a_clustering(backend: Backend) {
    let (x, options) =
        (Table::random(1, 20_000, 4).points::<f32>(), Options { replicates: 1 << 20, ..Options::new(50, 0) });
    assert_interruptible(backend, |execution| cluster(&x, &options, None, execution).map(drop));
}

fn replicates_reach_the_lowest_known_sums() -> Result<(), String> {
    let folder = std::env::var_os("SWARMFIT_DATA").ok_or("SWARMFIT_DATA is unset")?;
    let lowest: [(&str, &[(u64, f64)]); 4] = [
        ("iris.csv", &[(2, 152.3479518), (3, 78.85144143), (4, 57.22847321), (5, 46.44618205)]),
        ("wine_data.csv", &[(2, 4543749.615), (3, 2370689.687), (7, 412137.5091)]),
        ("breast_cancer.csv", &[(2, 77943099.88), (5, 20535235.91)]),
        ("digits.csv.gz", &[(10, 1165134.218)]),
    ];
    let backends = [Backend::Cpu].into_iter().chain(gpu());
    for (backend, (file, sums)) in backends.flat_map(|backend| lowest.map(|case| (backend, case))) {
        let bytes = Command::new("gzip")
            .arg("-dcf")
            .arg(Path::new(&folder).join("cluster").join(file))
            .output()
            .unwrap()
            .stdout;
        let row = |line: &str| line.rsplit_once(',').unwrap().0.split(',').map(|cell| cell.parse().unwrap()).collect();
        let all: Vec<Vec<f64>> =
            str::from_utf8(&bytes).unwrap().lines().skip(file.ends_with("csv").into()).map(row).collect();
        let x = Table { columns: all[0].len(), all };
        for &(clusters, sum) in sums {
            let found = run::<f64>(&x, &Options { replicates: 200, ..Options::new(clusters, 1) }, backend);
            let total = plain::total(ClusterDistance::Sqeuclidean, &x, &found.labels, clusters as usize);
            assert_near(found.sums.iter().sum(), total, 1e-12 * sum, file);
            // They are the best that scikit-learn found, so a little lower is possible.
            let most = sum * if clusters == 10 { 1.0 + 1e-4 } else { 1.0 + 1e-9 };
            assert!((0.999 * sum..=most).contains(&total), "{file}, k = {clusters}: {total}");
        }
    }
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    suite
        .on_both(named![
            all_five_distances_follow_plain_lloyd,
            centroids_that_do_not_fit_in_shared_memory_follow_it_too,
            a_seed_fixes_the_result_on_any_back_end,
            screening_leaves_the_labels_of_direct_differences,
            the_scale_and_the_offset_do_not_matter,
            greedy_seeding_finds_every_blob,
            the_online_phase_ends_where_no_single_move_helps,
            empty_clusters_do_as_they_are_told,
            rows_with_nan_are_left_out,
            the_log_and_the_times_describe_the_run,
            bad_clusterings_are_refused,
            an_interrupt_stops_a_clustering,
        ])
        .once(named![replicates_reach_the_lowest_known_sums])
}
