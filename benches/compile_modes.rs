//! The three `Compile` modes over ten sizes of the Ornstein-Uhlenbeck example, two of which run often.
//!
//! Each mode has a process and an empty cache of its own. Run it from the project's root.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use swarmfit::backend::compile::{Precision, UserCode, read_with_includes};
use swarmfit::backend::{Backend, Device, Launch, NEVER, Runtime};
use swarmfit::model::user::{Settings, output_steps};
use swarmfit::model::{Model, Parameters, Sampling};

const CHILD: &str = "SWARMFIT_BENCH_DEVICE";
const OUTPUTS: [u64; 10] = [11, 21, 31, 51, 76, 101, 151, 201, 301, 501];
const OFTEN: [u64; 2] = [51, 201];
const RUNS_OF_THOSE: usize = 60;

/// The peak memory so far, in MiB, of what compiles for this back end: our children, or we ourselves.
#[cfg(unix)]
fn peak_memory(backend: Backend) -> f64 {
    // SAFETY: all zeros are a valid rusage, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(if backend == Backend::Cpu { libc::RUSAGE_CHILDREN } else { libc::RUSAGE_SELF }, &mut usage);
        usage
    };
    usage.ru_maxrss as f64 / if cfg!(target_os = "macos") { 1048576.0 } else { 1024.0 }
}

#[cfg(not(unix))]
fn peak_memory(_: Backend) -> f64 {
    f64::NAN
}

/// Prints the seconds of compiling, the peak memory, a sum of all answers, and each frequent size's fastest run.
fn run_sizes(backend: Backend) {
    let (particles, repetitions) = if backend == Backend::Gpu { (64, 16_384) } else { (2, 256) };
    let launch = Launch { device: backend.into(), threads: Some(1), ..Launch::default() };
    Runtime::get().resolve(launch.device).unwrap();
    let (memory_before, mut compiling, mut checksum, mut fastest) = (peak_memory(backend), 0.0, 0.0, String::new());
    for outputs in OUTPUTS {
        let files = read_with_includes(Path::new("matlab/examples/models/ornstein_uhlenbeck.cu")).unwrap();
        let settings =
            Settings::new(UserCode::new(files, Vec::new(), Precision::Single).unwrap(), output_steps(outputs).unwrap());
        let model = Model::of_user(settings, Parameters::named(["a", "b", "c", "d"].map(String::from).into()).unwrap())
            .unwrap();
        let mut seconds = Vec::new();
        for _ in 0..if OFTEN.contains(&outputs) { RUNS_OF_THOSE } else { 1 } {
            let started = Instant::now();
            let found = model
                .simulate(&[0.05, 2.0, 0.5, 0.0].repeat(particles), &Sampling::new(1, repetitions), &launch, NEVER)
                .unwrap();
            seconds.push(started.elapsed().as_secs_f64());
            let (last, truth) = (outputs as usize - 1, 2.0 * (1.0 - 0.995f64.powi(10 * (outputs as i32 - 1))));
            assert!((found.mean[last] - truth).abs() < 4.5 * found.standard_error(last));
            compiling += found.facts.compile_seconds;
            checksum += found.mean.iter().sum::<f64>();
        }
        seconds.sort_by(f64::total_cmp);
        fastest.extend(OFTEN.contains(&outputs).then(|| format!(" {}", seconds[0])));
    }
    let held_already = if backend == Backend::Gpu { memory_before } else { 0.0 };
    println!("{compiling} {} {checksum}{fastest}", peak_memory(backend) - held_already);
}

fn measure(backend: Backend, mode: &str) -> [f64; 5] {
    let cache = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(CHILD, backend.name()).env("SWARMFIT_COMPILE", mode).env("SWARMFIT_CACHE", cache.path());
    let output = command.env("CUDA_CACHE_DISABLE", "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let numbers = String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect::<Vec<f64>>();
    numbers.try_into().unwrap()
}

fn main() {
    if let Ok(device) = std::env::var(CHILD) {
        return run_sizes(if device == "gpu" { Backend::Gpu } else { Backend::Cpu });
    }
    let verdict = |met: bool| if met { "met" } else { "MISSED" };
    for backend in [Backend::Cpu, Backend::Gpu] {
        if let Err(reason) = Runtime::get().resolve(Device::from(backend)) {
            return println!("\nCompile modes on the GPU: not run. {reason}");
        }
        println!("\nCompile modes on the {}, over ten sizes", backend.name().to_uppercase());
        println!("  mode         compiling  peak memory  fastest run at {} and {} outputs", OFTEN[0], OFTEN[1]);
        let [specialized, generic, hybrid] = ["specialized", "generic", "hybrid"].map(|mode| {
            let row @ [compiling, memory, _, first, second] = measure(backend, mode);
            println!(
                "  {mode:11}  {compiling:7.2} s  {memory:7.0} MiB  {:7.3} ms  {:7.3} ms",
                1e3 * first,
                1e3 * second
            );
            row
        });
        assert!(specialized[2] == generic[2] && specialized[2] == hybrid[2], "the modes gave different answers");
        let [by_generic, by_hybrid] = [generic, hybrid].map(|row| 100.0 * (1.0 - row[0] / specialized[0]));
        let met = verdict(by_generic >= 60.0 && by_hybrid >= 60.0);
        println!("  Generic cuts compiling by {by_generic:.0}% and hybrid by {by_hybrid:.0}% (target 60%: {met}).");
        let [first, second] = [3, 4].map(|column| hybrid[column] / specialized[column]);
        let met = verdict(first <= 1.04 && second <= 1.04);
        println!("  Hybrid's runs take {first:.3} and {second:.3} times specialized's (target 1.04: {met}).");
    }
}
