//! The course of a training: its seed, scaling, validation, checkpoints and failures.

use std::cell::Cell;

use swarmfit::array::gru::{
    Destination, Examples, GruExit, GruOptimizer, GruTask, Meaning, Options, OutputMode, Reals, Request, Trained,
    Trainer, predict,
};
use swarmfit::backend::{Backend, Launch, NEVER, Runtime};
use swarmfit::error::Status;

use crate::common::{Suite, assert_near, assert_refused, on};
use crate::plain::{self, Case, random};
use crate::{assert_close, named, options, request, run, sequences, train};

/// Targets that have nothing to do with the inputs.
fn noise(count: usize) -> Examples<'static> {
    Case { seed: 3, sizes: [3, 0, 0, 2], kinds: [false; 3], lengths: (0..count).map(|at| 2 + at % 7).collect() }
        .examples()
}

fn small(backend: Backend) -> Options {
    Options { hidden: 10, epochs: 6, batch_size: 52, learn_rate: 0.02, ..options(backend) }
}

#[track_caller]
fn assert_alike(found: &Trained, other: &Trained) {
    let losses = |of: &Trained| {
        of.history.iter().map(|one| [one.loss, one.validation_loss].map(f64::to_bits)).collect::<Vec<_>>()
    };
    assert!(found.network == other.network && losses(found) == losses(other), "the trainings differ");
}

fn a_seed_fixes_the_bits_whatever_the_threads_stints_and_slabs(backend: Backend) {
    let (examples, usual) =
        (noise(250), Options { layers: 2, hidden: 24, validation_share: 0.2, gradient_clip: 0.5, ..small(backend) });
    let whole = train(&examples, &usual);
    assert_ne!(whole.network, train(&examples, &Options { seed: 2, ..usual.clone() }).network);
    assert_ne!(whole.network, train(&examples, &Options { shuffles: false, ..usual.clone() }).network);
    for (threads, slab_bytes) in [(1, Some(1)), (5, Some(12_000)), (3, None)] {
        let other = Options { launch: Launch { threads: Some(threads), ..on(backend) }, slab_bytes, ..usual.clone() };
        let mut trainer = Trainer::new(examples.clone(), None, other, NEVER).unwrap();
        while trainer.goes_on() {
            trainer.advance(0.0, &|_| true, NEVER).unwrap();
            // Other work takes the device's memory, or the device is freed.
            match trainer.history().len() {
                2 => drop(run(&whole.network, &examples.x, None, &request(backend))),
                4 if slab_bytes.is_none() => Runtime::get().release(),
                _ => {}
            }
        }
        assert_alike(&trainer.result().unwrap(), &whole);
    }
}

fn it_learns_to_remember_and_to_classify_in_any_units(backend: Backend) {
    let (count, steps) = (300, 8);
    let (x, lengths) = (random(1, count * steps), vec![steps; count]);
    let first: Vec<f64> = x.iter().step_by(steps).copied().collect();
    let in_units = |values: &[f64], scale: f64| values.iter().map(|value| scale * (value + 50.0)).collect::<Vec<_>>();
    let x_given = sequences("X", &lengths, &in_units(&x, 1e-6));
    let examples = Examples { x: x_given.clone(), y: sequences("Y", &vec![1; count], &in_units(&first, 1e9)) };
    let usual = Options { epochs: 50, batch_size: 20, learn_rate_decay: 0.95, ..small(backend) };
    let trained = train(&examples, &usual);
    let found: Vec<f64> =
        run(&trained.network, &x_given, None, &request(backend))[0].iter().map(|y| y / 1e9 - 50.0).collect();
    assert_close(&found, &first, 0.08, "the first step");
    let times = trained.times;
    let parts = [times.forward, times.loss, times.backward, times.update];
    assert!(
        parts.iter().all(|&part| part > 0.0) && parts.iter().sum::<f64>() + times.transfer <= trained.seconds,
        "{times:?}"
    );
    assert_eq!(times.transfer > 0.0, backend == Backend::Gpu);

    // Whether the step before was positive.
    let labels: Vec<f64> = (0..x.len()).map(|at| if at % steps > 0 && x[at - 1] > 0.0 { 7.0 } else { -2.0 }).collect();
    let classify = Options { task: GruTask::Classification, mode: OutputMode::Sequence, epochs: 25, ..usual };
    let network = train(&Examples { y: sequences("Y", &lengths, &labels), ..examples }, &classify).network;
    assert_eq!(network.meaning, Meaning::Classes { labels: vec![-2.0, 7.0], names: Vec::new() });
    let [probabilities, _] = run(&network, &x_given, None, &request(backend));
    let right =
        probabilities.chunks(2).zip(&labels).filter(|(both, label)| (both[1] > both[0]) == (**label > 0.0)).count();
    assert!(right > labels.len() * 98 / 100, "{right} of {}", labels.len());
}

fn validation_keeps_the_best_epoch_and_stays_out_of_the_scaling(backend: Backend) {
    let (examples, usual) = (noise(80), Options { epochs: 500, patience: 7, validation_share: 0.25, ..small(backend) });
    let trained = train(&examples, &usual);
    let losses: Vec<f64> = trained.history.iter().map(|epoch| epoch.validation_loss).collect();
    let best = losses[trained.kept_epoch - 1];
    assert!(
        trained.exit == GruExit::Patience
            && losses.len() == trained.kept_epoch + 7
            && losses.iter().all(|&loss| loss >= best)
    );

    let pick = |is_held: bool| {
        let numbers: Vec<u32> = (0..80).filter(|number| trained.held_out.contains(number) == is_held).collect();
        let [x, y] = [&examples.x, &examples.y].map(|all| {
            let each: Vec<&[f64]> = numbers.iter().map(|&number| all.view(number)).collect();
            sequences(
                all.name,
                &numbers.iter().map(|&number| all.rows(number).len()).collect::<Vec<_>>(),
                &each.concat(),
            )
        });
        Examples { x, y }
    };
    let (taught, held) = (pick(false), pick(true));
    assert_eq!(held.x.count(), 20);
    assert_near(plain::forward(&trained.network, &held).1, best, 1e-5, "the validation loss");
    let column: Vec<f64> = taught.x.values().iter().skip(1).step_by(3).collect();
    let mean = column.iter().sum::<f64>() / column.len() as f64;
    let deviation = (column.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / column.len() as f64).sqrt();
    assert_close(
        &[trained.network.inputs.mean[1], trained.network.inputs.scale[1]],
        &[mean, deviation],
        1e-13,
        "the scaling",
    );
    let given = Trainer::new(taught, Some(held), Options { validation_share: 0.0, ..usual }, NEVER).unwrap();
    assert_alike(&given.finish(&|_| true, NEVER).unwrap(), &trained);
}

fn a_checkpoint_goes_on_to_the_same_bits(backend: Backend) {
    let (folder, examples) = (tempfile::tempdir().unwrap(), noise(120));
    let plain = Options { validation_share: 0.1, ..small(backend) };
    let (whole, kept) = (train(&examples, &plain), Options { checkpoint: Some(folder.path().join("gru")), ..plain });
    let stopped =
        Trainer::new(examples.clone(), None, kept.clone(), NEVER).unwrap().finish(&|history| history.len() < 2, NEVER);
    assert!(stopped.is_ok_and(|stopped| stopped.exit == GruExit::Stopped && stopped.history.len() == 2));
    assert_eq!(train(&examples, &Options { max_seconds: 0.0, ..kept.clone() }).history.len(), 3);
    for _ in 0..2 {
        assert_alike(&train(&examples, &Options { seed: 9, is_seed_given: false, ..kept.clone() }), &whole);
    }
    let refused = |examples, options, words| {
        assert_refused(Trainer::new(examples, None, options, NEVER), Status::CheckpointMismatch, words)
    };
    refused(examples, Options { learn_rate: 0.5, ..kept.clone() }, "differs in LearnRate");
    refused(noise(121), kept, "differs in X, Y");
}

fn the_stored_checkpoint_goes_on() -> Result<(), String> {
    const STORED: &str = "tests/data/checkpoints_1/traingru";
    let (folder, examples) = (tempfile::tempdir().unwrap(), noise(20));
    let plain = Options { hidden: 3, validation_share: 0.2, batch_size: 8, ..small(Backend::Cpu) };
    let copy = folder.path().join("copy");
    std::fs::copy(STORED, &copy).unwrap();
    let kept = Options { checkpoint: Some(copy), ..plain.clone() };
    assert_eq!(train(&examples, &Options { epochs: 0, ..kept.clone() }).history.len(), 3);
    let [found, truth] = [kept, plain]
        .map(|options| train(&examples, &options).history.iter().map(|epoch| epoch.loss).collect::<Vec<_>>());
    assert_close(&found, &truth, 1e-4, "the losses");
    Ok(())
}

fn a_diverging_loss_leaves_the_last_good_weights(backend: Backend) {
    let examples = noise(60);
    let unstable =
        Options { optimizer: GruOptimizer::Sgd, momentum: 0.0, batch_size: 60, epochs: 400, ..small(backend) };
    for (learn_rate, epochs) in [(1.3, 400), (1e25, 400), (1e25, 1)] {
        let trained = train(&examples, &Options { learn_rate, epochs, ..unstable.clone() });
        assert!(
            trained.exit == GruExit::Diverged && trained.warnings[0].message.contains("lower LearnRate"),
            "{}",
            trained.message
        );
        assert_eq!(trained.kept_epoch > 0, learn_rate < 3.0);
        let earlier = train(&examples, &Options { learn_rate, epochs: trained.kept_epoch as u64, ..unstable.clone() });
        assert!(earlier.exit == GruExit::Epochs && earlier.network == trained.network);
        assert!(plain::forward(&trained.network, &examples).1 <= 4.0 * trained.history[0].loss);
    }
    // With validation, and where the loss stays finite.
    for (optimizer, learn_rate, validation_share) in [(GruOptimizer::Sgd, 1e6, 0.2), (GruOptimizer::Adam, 30.0, 0.0)] {
        let trained =
            train(&examples, &Options { optimizer, learn_rate, validation_share, epochs: 4, ..unstable.clone() });
        assert_eq!((trained.exit, trained.kept_epoch), (GruExit::Diverged, 0));
    }
}

fn validation_never_returns_a_worse_network_than_it_was_given(backend: Backend) {
    let (examples, usual) = (noise(20), Options { epochs: 60, ..small(backend) });
    let given = train(&examples, &usual).network;
    let rough = Options { learn_rate: 0.3, epochs: 2, ..usual }.continuing(given.clone());
    let trained =
        Trainer::new(examples.clone(), Some(examples), rough, NEVER).unwrap().finish(&|_| true, NEVER).unwrap();
    assert!(trained.kept_epoch == 0 && trained.network == given && trained.history.len() == 2);
}

fn an_interrupt_loses_only_its_stint(backend: Backend) {
    let (examples, polls) = (noise(120), Cell::new(0));
    let endless = Options { epochs: 10_000_000, ..small(backend) };
    let mut trainer = Trainer::new(examples.clone(), None, endless.clone(), NEVER).unwrap();
    trainer.advance(0.0, &|_| true, NEVER).unwrap();
    let interrupt = || polls.replace(polls.get() + 1) > 40;
    assert_refused(trainer.advance(f64::INFINITY, &|_| true, &interrupt), Status::Interrupted, "interrupted");
    assert_alike(
        &trainer.finish(&|history| history.len() < 3, NEVER).unwrap(),
        &train(&examples, &Options { epochs: 3, ..endless }),
    );
}

fn bad_data_are_refused_by_name(backend: Backend) {
    let (examples, usual) = (noise(40), small(backend));
    let refused = |examples, options: &Options, status, words| {
        assert_refused(Trainer::new(examples, None, options.clone(), NEVER), status, words)
    };
    let spoilt = |value: f64| {
        let mut values: Vec<f64> = examples.x.values().iter().collect();
        [36, 11].into_iter().for_each(|number| values[3 * examples.x.start(number + 1) - 1] = value);
        examples.x.with_values(Reals::Double(values.into()))
    };
    let network = train(&examples, &Options { epochs: 0, ..usual.clone() }).network;
    for value in [f64::NAN, f64::NEG_INFINITY, 1e39] {
        refused(Examples { x: spoilt(value), ..examples.clone() }, &usual, Status::BadValue, "sequence 12 of 40");
        let (mut out, mut small) = ([0f32; 80], Request { batch_size: Some(4), ..request(backend) });
        small.execution.slab_bytes = Some(1);
        let outcome =
            predict(&network, &spoilt(value), Destination::Host(bytemuck::cast_slice_mut(&mut out)), None, &small);
        assert_refused(outcome, Status::BadValue, "sequence 12 of 40");
    }
    refused(
        Examples { y: noise(39).y, ..examples.clone() },
        &usual,
        Status::WrongShape,
        "the 40 sequences of X; got those for 39",
    );
    refused(
        examples.clone(),
        &Options { mode: OutputMode::Sequence, ..usual.clone() },
        Status::WrongShape,
        "Sequence 1 of Y must be 2 steps",
    );
    refused(
        examples.clone(),
        &Options { task: GruTask::Classification, ..usual.clone() },
        Status::BadValue,
        "whole numbers",
    );
    refused(examples.clone(), &Options { hidden: 8192, layers: 3, ..usual.clone() }, Status::TooLarge, "weights");
    refused(examples.clone(), &Options { validation_share: 0.99, ..usual.clone() }, Status::BadValue, "leaves some");
    let going_on = usual.continuing(network);
    refused(
        Examples { x: examples.y.clone(), ..examples.clone() },
        &going_on,
        Status::WrongShape,
        "3 features; got 40 with 2",
    );
    refused(examples, &Options { hidden: 11, ..going_on }, Status::BadValue, "HiddenUnits must be that of Network");
}

/// The years to 1920 teach, and those to 1987 test. benches/gru/gru_quality.py does the same with PyTorch beside it.
fn it_halves_the_error_of_the_last_value_on_sunspots() -> Result<(), String> {
    let folder = std::env::var("SWARMFIT_DATA").map_err(|_| "SWARMFIT_DATA is not set")?;
    let text = std::fs::read_to_string(format!("{folder}/sequence/sunspots.csv")).unwrap();
    let numbers: Vec<f64> = text.lines().skip(1).map(|line| line.split_once(',').unwrap().1.parse().unwrap()).collect();
    let years = |first: usize, last: usize| {
        let (x, y): (Vec<&[f64]>, Vec<f64>) =
            numbers[first - 1712..=last - 1700].windows(13).map(|all| (&all[..12], all[12])).unzip();
        Examples { x: sequences("X", &vec![12; y.len()], &x.concat()), y: sequences("Y", &vec![1; y.len()], &y) }
    };
    let (test, backend) = (years(1921, 1987), Runtime::get().resolve(Default::default()).unwrap());
    let error = |forecast: &[f64]| {
        forecast.iter().zip(test.y.values().iter()).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / 67.0
    };
    let usual = Options { hidden: 16, epochs: 60, learn_rate: 0.01, learn_rate_decay: 0.98, ..options(backend) };
    let mut errors = [1, 2, 3, 4, 5].map(|seed| {
        error(
            &run(
                &train(&years(1712, 1920), &Options { seed, ..usual.clone() }).network,
                &test.x,
                None,
                &request(backend),
            )[0],
        )
    });
    errors.sort_by(f64::total_cmp);
    assert_near(error(&numbers[220..287]), 920.7, 0.05, "the last value's error");
    assert!(errors[2] <= 920.7 / 2.0, "{errors:?}");
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    let suite = suite.on_both(named![
        a_seed_fixes_the_bits_whatever_the_threads_stints_and_slabs,
        it_learns_to_remember_and_to_classify_in_any_units,
        validation_keeps_the_best_epoch_and_stays_out_of_the_scaling,
        a_checkpoint_goes_on_to_the_same_bits,
        a_diverging_loss_leaves_the_last_good_weights,
        validation_never_returns_a_worse_network_than_it_was_given,
        an_interrupt_loses_only_its_stint,
        bad_data_are_refused_by_name,
    ]);
    suite.once(named![the_stored_checkpoint_goes_on, it_halves_the_error_of_the_last_value_on_sunspots])
}
