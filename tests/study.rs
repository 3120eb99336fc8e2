//! The profile's sweeps and the repetition study, on both back ends. No test looks at how long anything took.

mod common;

use common::{Suite, assert_near, from_text, on, simulate, with_body};
use swarmfit::backend::compile::Precision;
use swarmfit::backend::{Backend, NEVER};
use swarmfit::error::Status;
use swarmfit::model::Model;
use swarmfit::study::{Profile, ProfileOptions, Resolution, ResolutionOptions, Sweep};

/// Channel 0 has a mean of 10 and a deviation of up to 4 p; channel 1 a mean of -3 and a deviation of 1.
fn noisy() -> Model {
    let body = "for (int k = 0; k < out.size(); k++) {
                  out.record(k, 0, 10 + sqrt(p[0]) * k * rng.normal());
                  out.record(k, 1, rng.normal() - 3);
                }";
    from_text(&with_body(body), Precision::Single, 1, 5, |settings| settings.channels = 2)
}

fn resolution_finds_the_noise_and_the_repetitions_that_it_takes(backend: Backend) {
    let (model, defaults) = (noisy(), ResolutionOptions { launch: on(backend), ..ResolutionOptions::new(4) });
    let study = Resolution::measure(&model, &[1.0], &defaults, NEVER).unwrap();
    assert_eq!(study.repetitions, [1, 16, 128, 512, 8192]);
    // The relative standard error of a variance from 8,192 normal values.
    let error = (2.0 / 8192f64).sqrt();
    for (run, &count) in study.repetitions.iter().enumerate() {
        assert_eq!(study.mean[10 * run..][..10], simulate(&model, &[1.0], 4, count, backend).mean);
        for (noise, deviation) in study.noise[2 * run..].iter().zip([4.0, 1.0]) {
            assert_near(noise * (count as f64).sqrt() / deviation, 1.0, 4.5 * error / 2.0, count);
        }
    }
    assert_near(study.needed / (4.0f64 / 0.1).powi(2), 1.0, 4.5 * error, "for 1% of the mean");

    let options = ResolutionOptions { tolerance: Some(vec![1.0, 0.1]), ..defaults.clone() };
    let needed = Resolution::measure(&model, &[1.0], &options, NEVER).unwrap().needed;
    let noise_at = |count: f64| study.noise[1] / count.sqrt();
    assert!(noise_at(needed) <= 0.1 && noise_at(needed - 1.0) > 0.1, "{needed}");
    let refusal = Resolution::measure(&model, &[-1.0], &defaults, NEVER).unwrap_err();
    assert!(refusal.status == Status::BadValue && refusal.message.contains("NaN"), "{refusal}");
}

fn a_profile_has_each_sweep_and_the_devices_facts(backend: Backend) {
    let options = ProfileOptions {
        batch_sizes: Some(vec![8, 1, 8]),
        block_sizes: Some(vec![32, 100, 128]),
        threads: Some(vec![1, 3]),
        sets: Some(5),
        device: backend.into(),
        ..ProfileOptions::new(1)
    };
    let profile = Profile::measure(&noisy(), &[1.0], &options, NEVER).unwrap();
    let rows: Vec<_> = profile
        .timings
        .iter()
        .map(|row| (row.sweep, row.particles, row.block_size + row.threads, row.streams))
        .collect();
    assert!(profile.timings.iter().all(|row| row.seconds > 0.0) && profile.picked().sweep == Sweep::Picked);
    let picked = profile.picked().block_size + profile.picked().threads;
    assert_eq!(rows[..2], [(Sweep::Batch, 1, picked, 0), (Sweep::Batch, 8, picked, 0)]);
    let swept = &profile.timings[rows.len() - 3..rows.len() - 1];
    assert_eq!(profile.best().seconds, swept[0].seconds.min(swept[1].seconds));
    if backend == Backend::Cpu {
        assert_eq!(rows[2..4], [(Sweep::Threads, 5, 1, 0), (Sweep::Threads, 5, 3, 0)]);
        return assert!(profile.timeline.is_empty() && profile.to_string().contains("Threads"));
    }
    assert_eq!(rows[2..4], [(Sweep::Streams, 1, picked, 1), (Sweep::Streams, 8, picked, 8)]);
    assert_eq!(rows[4..6], [(Sweep::BlockSize, 5, 32, 0), (Sweep::BlockSize, 5, 128, 0)]);
    assert!(profile.timings.iter().all(|row| row.occupancy > 0.0 && row.occupancy <= 1.0));
    assert!((8..=255).contains(&profile.registers) && profile.multiprocessors > 0 && profile.timeline.len() == 16);
    // A stream runs its two launches in turn. The slack is the stamps' resolution.
    for (first, second) in profile.timeline.iter().zip(&profile.timeline[8..]) {
        assert!(first.stream == second.stream && first.start < first.end && first.end <= second.start + 2e-6);
    }
}

fn main() {
    Suite::default()
        .on_both(named![
            resolution_finds_the_noise_and_the_repetitions_that_it_takes,
            a_profile_has_each_sweep_and_the_devices_facts
        ])
        .run()
}
