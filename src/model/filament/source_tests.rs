//! The CPU code is a twin of the kernels. Here the host's C++ compiler builds the kernels' own source,
//! and both must give the same bits, so that a machine without a GPU checks the kernels too.

use std::process::Command;

use super::{Filament, Method, Settings, Start, parameters};
use crate::backend::gpu::KernelBatch;
use crate::backend::job::Cancel;
use crate::backend::{Device, Ensemble, Launch, NEVER};
use crate::model::{Model, Sampling, Series};

const SEED: u64 = 0x1234_5678_9ABC_DEF0;
const FIRST_REPETITION: u64 = (1 << 32) - 3;
const REPETITIONS: u32 = 40;

/// The mean and variance of each output, and the state changes, by the kernel's source.
fn run_source(filament: &Filament, point: &[f64], specialized: bool) -> (Vec<(f64, f64)>, u64) {
    let (program, folder) = (filament.program(), tempfile::tempdir().unwrap());
    let library = folder.path().join("kernel.so");
    let compiled = Command::new("c++")
        .args(["-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC", "-Ikernels", "tests/kernel_on_host.cpp"])
        .args(["-fno-builtin", "-fno-strict-aliasing"])
        .args(
            specialized
                .then(|| ["-DSWARMFIT_SPECIALIZED".into(), format!("-DSWARMFIT_UNITS={}", filament.settings.units)])
                .iter()
                .flatten(),
        )
        .args([format!("-DKERNEL_FILE=\"{}\"", program.file), format!("-DKERNEL={}", program.entry.to_str().unwrap())])
        .arg("-o")
        .arg(&library)
        .status();
    assert!(compiled.expect("these tests need a C++ compiler").success());

    let (outputs, constants) = (filament.times().len(), filament.schedule.to_words());
    let mut table = vec![0; filament.table_words()];
    filament.write_table(point, &mut table).unwrap();
    let (mut tallies, mut work, seeds, cancel) = (vec![[0u64; 2]; outputs], 0u64, [SEED], 0u32);
    assert!(constants.as_ptr().cast::<u128>().is_aligned());
    let batch = KernelBatch {
        constants: constants.as_ptr() as u64,
        tables: table.as_ptr() as u64,
        seeds: seeds.as_ptr() as u64,
        tallies: tallies.as_mut_ptr() as u64,
        work: &raw mut work as u64,
        cancel: Cancel { flag: &raw const cancel as u64, last_look: 0 },
        first_repetition: FIRST_REPETITION,
        work_limit: u64::MAX,
        repetitions: REPETITIONS,
        outputs: outputs as u32,
        table_words: table.len() as u32,
        first_particle: 0,
    };
    // SAFETY: the library was just built from our source, and the batch points to live buffers.
    unsafe { libloading::Library::new(&library).unwrap().get::<extern "C" fn(&KernelBatch)>("run").unwrap()(&batch) };

    let full_count = filament.settings.units as u32;
    let ensemble =
        Ensemble { seeds: &seeds, first_repetition: 0, repetitions: REPETITIONS, outputs, full_count, work_limit: 0 };
    let sums = tallies.iter().scan([0u64; 2], |sums, change| {
        *sums = [sums[0].wrapping_add(change[0]), sums[1].wrapping_add(change[1])];
        Some(ensemble.moments(sums[0], sums[1]))
    });
    (sums.collect(), work)
}

fn assert_twins(method: Method, units: usize, start: Start) {
    let calcium = Series::new("Calcium", &[-2.0, 0.5, 7.0, 7.1, 31.0, 140.0], &[0.8, 0.0, 3.0, 2.9, 2.5, 0.3]).unwrap();
    let times = Some(vec![-5.0, 0.0, 3.3, 7.05, 20.0, 20.01, 60.0, 150.0]);
    let settings = Settings { times, units, start, method, step: 0.004, max_events: 1e9, ..Settings::new(calcium) };
    let filament = Filament::new(settings).unwrap();
    let model = Model::new(filament.clone());
    let mut point = parameters().defaults;
    point[2..8].copy_from_slice(&[20.0, 0.5, 0.3, 0.2, 0.1, 12.0]);

    let sampling = Sampling { seeds: vec![SEED], first_repetition: FIRST_REPETITION, repetitions: REPETITIONS.into() };
    let twin = model.simulate(&point, &sampling, &Launch { device: Device::Cpu, ..Launch::default() }, NEVER).unwrap();
    assert!(twin.mean.iter().sum::<f64>() > 0.02, "the comparison needs some force");
    for specialized in [true, false] {
        let (source, work) = run_source(&filament, &point, specialized);
        assert_eq!(
            source,
            twin.mean.iter().copied().zip(twin.variance.iter().copied()).collect::<Vec<_>>(),
            "{units} units"
        );
        assert_eq!(work, (twin.events[0] * f64::from(REPETITIONS) * 0.152).round() as u64);
    }
}

#[test]
fn the_exact_kernel_and_its_twin_give_the_same_bits() {
    for (units, start) in [(1, Start::Steady), (7, Start::Blocked), (24, Start::Steady), (128, Start::Steady)] {
        assert_twins(Method::Exact, units, start);
    }
}

#[test]
fn the_fixed_step_kernel_and_its_twin_give_the_same_bits() {
    for (units, start) in [(1, Start::Steady), (7, Start::Blocked), (24, Start::Steady), (128, Start::Steady)] {
        assert_twins(Method::FixedStep, units, start);
    }
}
