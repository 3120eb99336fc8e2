//! NVRTC compiles the kernels. It needs no GPU.

use rayon::prelude::*;
use swarmfit::array::distance::{self, Distance, Metric};
use swarmfit::array::kmeans::{self, ClusterDistance};
use swarmfit::array::{Real, perceptron};
use swarmfit::backend::compile::Program;
use swarmfit::fit::leapfrog;

use crate::common::{Suite, capability, nvrtc};
use crate::named;
use crate::plain::Table;

fn of_metric<T: Real>(metric: Metric) -> [Program; 3] {
    let parameter = (metric == Metric::Minkowski).then_some(&[3.0][..]);
    distance::programs(Distance { metric, parameter }, &Table::random(1, 9, 2).points::<T>()).unwrap()
}

fn each_kind_of_kernel_compiles_and_the_usual_ones_do_not_spill() -> Result<(), String> {
    let nvrtc = nvrtc()?;
    let [matrix, nearest, _] = of_metric::<f32>(Metric::Euclidean);
    let [lloyd, screen] = kmeans::programs::<f32>(ClusterDistance::Sqeuclidean, 128);
    let usual = [matrix, nearest, lloyd, screen, distance::screen_program::<f32>(128)]
        .map(|program| (program, capability(9, 0), true));

    let others = [Metric::Seuclidean, Metric::Minkowski, Metric::Chebychev, Metric::Jaccard];
    let others = others.into_iter().map(|metric| of_metric::<f32>(metric)[0].clone());
    let [.., farthest] = of_metric::<f64>(Metric::Cityblock);
    let [medians, wide_screen] = kmeans::programs::<f64>(ClusterDistance::Cityblock, 300);
    let others = others.chain([farthest, medians, perceptron::program(), leapfrog::program()]);
    let others = others.map(|program| (program, capability(7, 5), false));
    let wide_screens = [wide_screen, distance::screen_program::<f64>(300)].map(|one| (one, capability(8, 0), false));
    let all: Vec<_> = usual.into_iter().chain(others).chain(wide_screens).collect();
    all.into_par_iter().for_each(|(program, device, is_usual)| {
        let log = nvrtc.compile(&program, device).unwrap_or_else(|error| panic!("{error}")).log;
        let spills = log.lines().any(|line| line.contains("spill stores") && !line.contains(" 0 bytes spill stores"));
        assert!(!(log.contains("warning") || is_usual && spills), "{program:?}: {log}");
    });
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    suite.once(named![each_kind_of_kernel_compiles_and_the_usual_ones_do_not_spill])
}
