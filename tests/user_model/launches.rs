//! How a batch reaches the device: in short launches, in packed warps, and beside others.

use std::time::Duration;

use swarmfit::backend::compile::{Compile, Precision};
use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::error::Status;
use swarmfit::model::filament::{Protocol, Settings};
use swarmfit::model::{Failure, Model, Order, Sampling, simulate_together};

use crate::common::{self, SET_E, assert_refused, bits, from_text, on, simulate, sized, small, with_body};

/// Two channels, from a table. A parameter set fails in some repetitions if p is 1 or 2.
fn with_a_table(precision: Precision) -> Model {
    let text = "struct Table { real twice; };
        __device__ void setup(const real* p, Input, Table& table) { table.twice = 2 * p[0]; }
        __device__ void model(const real* p, Input, Rng& rng, Output& out, const Table& table) {
          for (int k = 0; k < out.size(); k++) {
            real u = rng.uniform();
            out.record(k, 0, table.twice + u), out.record(k, 1, p[0] == 1 && u < real(0.2) ? INFINITY : u * k);
            if (p[0] == 2 && u < real(0.2)) rng.exponential(-1);
          }
        }";
    from_text(text, precision, 1, 3, |settings| (settings.channels, settings.compile) = (2, Compile::Generic))
}

pub fn many_sets_of_few_repetitions_give_the_bits_of_the_cpu(gpu: Backend) {
    let points: Vec<f64> = (0..20_011).map(|set| f64::from(set % 7)).collect();
    for (precision, repetitions) in
        [1, 2, 3, 7, 16, 17].map(|count| (Precision::Double, count)).into_iter().chain([(Precision::Single, 5)])
    {
        let sampling =
            Sampling { seeds: Sampling::independent_seeds(5, points.len()), first_repetition: 9, repetitions };
        let run = |backend| with_a_table(precision).simulate(&points, &sampling, &on(backend), NEVER).unwrap();
        let (found, truth) = (run(gpu), run(Backend::Cpu));
        assert!([Failure::None, Failure::NotFinite, Failure::BadDraw].iter().all(|kind| truth.failures.contains(kind)));
        assert!(found.failures == truth.failures, "{repetitions} repetitions");
        let same = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()));
        assert!(
            same(&found.mean, &truth.mean)
                && same(&found.variance, &truth.variance)
                && same(&found.events, &truth.events),
            "{repetitions} repetitions"
        );
    }
}

pub fn short_launches_change_no_bit(gpu: Backend) {
    let model = with_a_table(Precision::Double);
    // More warps than the device holds at once: packed, plain, and in several passes.
    for (sets, repetitions) in [(400_000, 2), (700, 1100), (1, 4_300_000)] {
        let (points, sampling) =
            (Vec::from_iter((0..sets).map(|set| f64::from(set % 7))), Sampling::new(1, repetitions));
        let run =
            |time_slice| bits(&model.simulate(&points, &sampling, &Launch { time_slice, ..on(gpu) }, NEVER).unwrap());
        assert!(run(Some(Duration::from_micros(10))) == run(None), "{sets} sets");
    }
}

pub fn large_data_stay_with_their_own_model(backend: Backend) {
    let text = with_body("out.record(0, input.data(0)[(int)p[0]]);");
    let with_data = |first: u32| {
        from_text(&text, Precision::Double, 1, 1, |settings| {
            settings.data = vec![(first..first + 9000).map(f64::from).collect()]
        })
    };
    // More models than the device keeps the data of, and then each again.
    for first in (0..70).chain((0..70).rev()) {
        assert_eq!(simulate(&with_data(first), &[8999.0], 1, 2, backend).mean, [f64::from(first + 8999)]);
    }
}

pub fn batches_that_run_together_give_what_each_does_alone(backend: Backend) {
    let by_pca =
        |protocol| common::model(Settings { protocol, pca: vec![6.0, 5.5, 5.0], units: 4, ..Settings::default() });
    let filaments = [common::model(small(&[10.0, 50.0])), by_pca(Protocol::Ktr), by_pca(Protocol::Pca)];
    let sets = sized(backend, 3, 1500) as usize;
    let (own, of_filaments) = (with_a_table(Precision::Single), SET_E.repeat(sets));
    let of_own: Vec<f64> = (0..sets).map(|set| (set % 7) as f64).collect();
    let samplings = [40, 64, 100]
        .map(|count| Sampling { seeds: Sampling::independent_seeds(count, sets), ..Sampling::new(0, count) });
    let models = filaments.iter().map(|model| (model, &of_filaments)).chain([(&own, &of_own)]);
    let mut orders: Vec<Order> = models
        .flat_map(|(model, points)| samplings.iter().map(move |sampling| Order { model, points, sampling }))
        .collect();
    let alone = |order: &Order| bits(&order.model.simulate(order.points, order.sampling, &on(backend), NEVER).unwrap());
    let truth: Vec<_> = orders.iter().map(alone).collect();
    let together = |orders: &[Order]| simulate_together(orders, &on(backend), NEVER);
    assert!(together(&orders).unwrap().iter().map(bits).eq(truth.iter().cloned()));

    let wrong = from_text(&with_body("out.record((int)p[0], 1);"), Precision::Single, 1, 1, |_| ());
    orders.push(Order { model: &wrong, points: &of_own, sampling: &samplings[0] });
    assert_refused(together(&orders), Status::ModelIndex, "used output 1");
    assert!(together(&orders[..truth.len()]).unwrap().iter().map(bits).eq(truth));
}
