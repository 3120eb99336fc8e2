//! Parameter sets that fail, mistakes that end a call, and what survives them.

use std::cell::Cell;
use std::process::Command;

use swarmfit::backend::compile::Precision;
use swarmfit::backend::{Backend, Device, Launch, NEVER, Runtime};
use swarmfit::error::Status;
use swarmfit::model::{Failure, Model, Sampling, Series};

use crate::common::{assert_refused, bits, from_text, on, simulate, sized, with_body};

pub const CHILD: &str = "SWARMFIT_TEST_FAULT";

/// p[0] picks the trouble, which one repetition meets, and p[1] is its argument.
const TROUBLE: &str = "
    out.record(0, rng.uniform());
    if (rng.repetition() != 77) return;
    int index = p[1];
    switch ((int)p[0]) {
      case 1: out.record(2, 1, 0 * p[1] / p[1]); break;
      case 2: out.record(1, -1 / p[1]); break;
      case 3: out.record(1, p[2]); break;
      case 4: out.record(1, input.at(p[1] / p[1])); break;
      case 5: rng.poisson(p[1]); break;
      case 6: rng.binomial(p[1], 0.5); break;
      case 7: rng.binomial(3, p[1]); break;
      case 8: rng.exponential(p[1]); break;
      case 9: while (rng.normal() < 100) {} break;
      case 10: for (;;) out.record(1, 0);
      case 11: for (int k = 0; k < index; k++) k % 3 ? (void)curand(&rng) : out.record(k % 2, 1); break;
      case 12: out.record(index, 1); break;
      case 13: out.record(0, index, 1); break;
      case 14: out.record(0, out.time((long long)p[1])); break;
      case 15: out.record(0, input.at(0, index)); break;
      case 16: out.record(0, input.data(index).size()); break;
      case 17: out.record(0, input.data(0)[index]); break;
      case 18: out.record(0, 7 / index); break;
    }";

fn troubled(max_events: f64) -> Model {
    from_text(&with_body(TROUBLE), Precision::Single, 2, 3, |settings| {
        (settings.channels, settings.max_events, settings.data) = (2, max_events, vec![vec![1.0; 4]]);
        settings.input = vec![Series::new("Input", &[0.0, 1.0], &[1.0, 2.0]).unwrap()];
    })
}

fn assert_failures(model: &Model, cases: &[([f64; 2], Failure)], backend: Backend) {
    let points: Vec<f64> = cases.iter().flat_map(|(point, _)| [point[0], point[1], 0.0, 0.0]).collect();
    let (found, sound) = (simulate(model, &points, 1, 2100, backend), simulate(model, &[0.0; 2], 1, 2100, backend));
    for (index, (point, failure)) in cases.iter().enumerate() {
        assert_eq!(found.failures[2 * index..][..2], [*failure, Failure::None], "{point:?}");
        let numbers = found.mean_of(2 * index).iter().chain([&found.events[2 * index], &found.variance[12 * index]]);
        assert!(numbers.into_iter().all(|number| number.is_nan() == (*failure != Failure::None)), "{point:?}");
        assert_eq!(found.mean_of(2 * index + 1), sound.mean);
    }
}

pub fn a_failure_is_visible_and_spoils_no_other_set(backend: Backend) {
    let not_finite = [1.0, 2.0, 3.0, 4.0].map(|trouble| ([trouble, 0.0], Failure::NotFinite));
    let bad_draws = [[5.0, -1.0], [5.0, 2e9], [6.0, 2.5], [6.0, -1.0], [7.0, 1.5], [8.0, -2.0]]
        .map(|point| (point, Failure::BadDraw));
    assert_failures(&troubled(1e7), &[&not_finite[..], &bad_draws, &[([8.0, 0.0], Failure::None)]].concat(), backend);
}

pub fn the_work_limit_is_sharp_and_ends_endless_loops(backend: Backend) {
    assert_failures(&troubled(1e5), &[([9.0, 0.0], Failure::WorkLimit), ([10.0, 0.0], Failure::WorkLimit)], backend);
    // Before its loop, the repetition draws once and records once.
    for limit in [5.0, 1025.0, 20_000.0] {
        assert_failures(
            &troubled(limit),
            &[([11.0, limit - 2.0], Failure::None), ([11.0, limit - 1.0], Failure::WorkLimit)],
            backend,
        );
    }
}

pub fn an_index_out_of_range_is_an_error(backend: Backend) {
    let model = troubled(1e7);
    let before = bits(&simulate(&model, &[0.0; 2], 1, 100, backend));
    for (point, words) in [
        ([12.0, 3.0], "output 3, but Time or Outputs gives it 3"),
        ([12.0, -1.0], "output -1"),
        ([13.0, 2.0], "output channel 2, but Channels is 2"),
        ([14.0, 4294967296.0], "output 536870911"),
        ([15.0, 1.0], "input channel 1, but Input has 1"),
        ([16.0, 1.0], "data array 1, but Data has 1"),
        ([17.0, 4.0], "element 4"),
    ] {
        let error =
            model.simulate(&[0.0, 0.0, point[0], point[1]], &Sampling::new(1, 100), &on(backend), NEVER).unwrap_err();
        assert!(error.status == Status::ModelIndex && error.message.contains(words), "{error}");
        assert!(error.message.contains("parameter set 2, 'test.cu'"), "{error}");
    }
    assert!(bits(&simulate(&model, &[0.0; 2], 1, 100, backend)) == before);
}

/// Whichever comes first in time, the first repetition's fault is the one that counts.
pub fn of_two_faults_the_earlier_repetitions_is_reported(backend: Backend) {
    let body = "if (rng.repetition() == p[0]) { while (rng.uniform() > 1e-5) {} rng.poisson(-1); }
                if (rng.repetition() == p[1]) out.record(9, 0);";
    let model = from_text(&with_body(body), Precision::Single, 2, 1, |_| ());
    for threads in [1, 4] {
        let run = |point: [f64; 2]| {
            model.simulate(&point, &Sampling::new(1, 200), &Launch { threads: Some(threads), ..on(backend) }, NEVER)
        };
        assert_eq!(run([3.0, 140.0]).unwrap().failures, [Failure::BadDraw]);
        assert_eq!(run([3.0, 2.0]).unwrap_err().status, Status::ModelIndex);
    }
}

pub fn what_would_crash_the_host_is_caught(cpu: Backend) {
    assert_failures(&troubled(1e7), &[([18.0, 0.0], Failure::DivisionByZero), ([18.0, 2.0], Failure::None)], cpu);
    let body = "real big[600000]; for (real& x : big) x = rng.uniform(); out.record(0, big[(int)p[0]]);";
    let error = from_text(&with_body(body), Precision::Single, 1, 1, |_| ()).prepare(cpu.into()).unwrap_err();
    assert!(error.status == Status::ModelCompile && error.message.contains("512 KiB"), "{error}");
}

/// Its records are in order, and it draws nothing. Unstopped, a repetition would take minutes.
pub fn an_interrupt_stops_a_slow_model_that_only_records(backend: Backend) {
    let body = "real x = 0;
                for (int k = 0; k < out.size(); k++) { for (int i = 0; i < p[0]; i++) x = x * p[1] + 1; out.record(k, x); }";
    let model = from_text(&with_body(body), Precision::Single, 2, 200_000, |_| ());
    let point = [sized(backend, 2_000_000, 100_000) as f64, 0.5];
    assert_eq!(
        model.simulate(&point, &Sampling::new(1, 1), &on(backend), &|| true).unwrap_err().status,
        Status::Interrupted
    );
}

/// Each of these runs would take days, or at least minutes.
pub fn an_interrupt_stops_an_endless_model(backend: Backend) {
    let model = troubled(1e15);
    let before = bits(&simulate(&model, &[0.0; 2], 1, 100, backend));
    for (trouble, repetitions) in [(9.0, 100), (10.0, 100), (0.0, 1_000_000_000)] {
        let polls = Cell::new(0);
        let points = [trouble, 0.0].repeat(3000);
        let outcome = model
            .simulate(&points, &Sampling::new(1, repetitions), &on(backend), &|| polls.replace(polls.get() + 1) >= 3);
        assert_eq!(outcome.unwrap_err().status, Status::Interrupted);
        assert!(bits(&simulate(&model, &[0.0; 2], 1, 100, backend)) == before);
    }
}

/// The CPU's loop would never end. A GPU cannot end its own, which therefore lasts only some seconds.
pub fn an_interrupt_stops_a_loop_that_neither_draws_nor_records(backend: Backend) {
    let body = "real x = 1; for (real t = 0; t < p[0]; t++) x = sqrt(x + 3); out.record(0, x);";
    let (model, polls) = (from_text(&with_body(body), Precision::Double, 1, 1, |_| ()), Cell::new(0));
    let run = |steps: f64, launch: Launch| model.simulate(&[steps], &Sampling::new(1, 100), &launch, NEVER);
    assert_eq!(run(1.0, on(backend)).unwrap().mean, [2.0]);
    let (interrupt, steps) = (|| polls.replace(polls.get() + 1) >= 3, sized(backend, u64::MAX, 100_000_000));
    let outcome = model.simulate(&[steps as f64], &Sampling::new(1, 100), &on(backend), &interrupt);
    assert_eq!(outcome.unwrap_err().status, Status::Interrupted);
    if backend == Backend::Gpu {
        assert_refused(run(1.0, on(backend)), Status::Cuda, "still in a loop");
        assert_eq!(run(1.0, Launch::default()).unwrap().backend, Backend::Cpu);
        while Runtime::get().resolve(Device::Gpu).is_err() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
    assert_eq!(run(1.0, on(backend)).unwrap().mean, [2.0]);
}

/// It loses the GPU for its process, so it runs in one of its own.
pub fn fault_the_gpu() {
    let model = from_text(&with_body("out.record(0, p[(long long)p[0]]);"), Precision::Single, 2, 1, |_| ());
    let run = |index: f64, launch| model.simulate(&[index, 7.0], &Sampling::new(1, 64), &launch, NEVER);
    assert_eq!(run(1.0, on(Backend::Gpu)).unwrap().mean, [7.0]);
    for index in [1e12, 1.0] {
        let error = run(index, on(Backend::Gpu)).unwrap_err();
        let words = ["ILLEGAL_ADDRESS", "index out of range", "restart", "runs on the CPU"];
        assert!(error.status == Status::Cuda && words.iter().all(|word| error.message.contains(word)), "{error}");
    }
    let found = run(1.0, Launch::default()).unwrap();
    assert_eq!((found.backend, found.mean.clone()), (Backend::Cpu, vec![7.0]));
    Runtime::get().release();
    assert_eq!(run(1.0, Launch::default()).unwrap().mean, [7.0]);
}

pub fn a_faulted_gpu_is_explained_and_the_cpu_goes_on(_: Backend) {
    assert!(Command::new(std::env::current_exe().unwrap()).env(CHILD, "1").status().unwrap().success());
}
