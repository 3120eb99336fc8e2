//! The worker processes in which models run on the CPU: what they survive, and that none is left behind.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use swarmfit::backend::compile::Precision;
use swarmfit::backend::{Backend, Launch, NEVER, Runtime};
use swarmfit::model::{Failure, Model, Sampling};

use crate::common::{bits, for_all, from_text, on, simulate};

pub const CHILD: &str = "SWARMFIT_TEST_ENDLESS";

/// The repetition p[1] meets the trouble p[0], and the repetition p[3] the trouble p[2].
const TROUBLES: &str = "
    struct Tail { int count; real last[4]; };
    __device__ __noinline__ real depth(volatile real* above) { volatile real own[64]; own[0] = *above; return depth(own) + own[0]; }
    __device__ void put(real* array, int index) { array[index] = 1; }
    __device__ void meet(int trouble, int zero, Rng& rng, Output& out) {
      real local[4] = {}, grid[3][3] = {};
      Tail tail = {};
      switch (trouble) {
        case 1: local[4 + zero] = 1; break;
        case 2: out.record(0, local[zero - 1]); break;
        case 3: grid[zero][3 + zero] = 1; break;
        case 4: tail.last[4 + zero] = 1; break;
        case 5: put(local, 6 + zero); break;
        case 6: out.record(0, depth(local)); break;
        case 7: *(volatile real*)(size_t)(8 + zero) = 1; break;
        case 8: __builtin_trap();
        case 9: rng.poisson(-1); break;
        case 10: for (volatile int spin = 1; spin;) {}
      }
      out.record(1, local[zero] + grid[1][zero] + tail.last[zero]);
    }
    __device__ void model(const real* p, Input input, Rng& rng, Output& out) {
      out.record(0, rng.normal());
      for (int i = 0; i < 4; i += 2) if (rng.repetition() == p[i + 1]) meet(p[i], p[i] < 0, rng, out);
    }";
const ENDLESS: f64 = 10.0;

fn troubled() -> Model {
    from_text(TROUBLES, Precision::Double, 4, 2, |_| ())
}

fn failure_of(trouble: u32) -> Failure {
    match trouble {
        0 => Failure::None,
        1..=5 => Failure::ArrayIndex,
        6..=8 => Failure::Crash,
        _ => Failure::BadDraw,
    }
}

pub fn each_trouble_fails_its_own_set_with_its_reason(cpu: Backend) {
    let (model, troubles) = (troubled(), 1..=9);
    let points: Vec<f64> =
        troubles.clone().flat_map(|trouble| [f64::from(trouble), 70.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
    let (found, sound) = (simulate(&model, &points, 1, 200, cpu), simulate(&model, &[0.0; 4], 1, 200, cpu));
    for (index, trouble) in troubles.enumerate() {
        assert_eq!(found.failures[2 * index..][..2], [failure_of(trouble), Failure::None], "trouble {trouble}");
        assert!(found.mean_of(2 * index)[0].is_nan() && found.mean_of(2 * index + 1) == sound.mean);
    }
}

/// Even a later repetition that would never end.
pub fn the_first_repetition_in_trouble_decides_on_any_number_of_threads(cpu: Backend) {
    let model = troubled();
    let set = (0..=9u32, 0..100u32, 0..=10u32, 100..200u32);
    for_all(12, prop::collection::vec(set, 1..6), |sets| {
        let sets = sets.into_iter().map(|set| if set.0 == 0 { (0, set.1, set.2 % 10, set.3) } else { set });
        let points: Vec<f64> = sets.clone().flat_map(|(a, b, c, d)| [a, b, c, d].map(f64::from)).collect();
        let expected: Vec<Failure> = sets.map(|set| failure_of(if set.0 > 0 { set.0 } else { set.2 })).collect();
        let runs = [1, 2, 7].map(|threads| {
            let launch = Launch { threads: Some(threads), ..on(cpu) };
            model.simulate(&points, &Sampling::new(1, 200), &launch, NEVER).unwrap()
        });
        assert_eq!(runs[0].failures, expected);
        assert!(runs.iter().all(|run| bits(run) == bits(&runs[0])));
    });
}

pub fn a_crash_in_a_setup_fails_its_set(cpu: Backend) {
    let text = "struct Table { real values[4]; };
        __device__ void setup(const real* p, Input, Table& table) {
          if (p[0] > 9) __builtin_trap();
          table.values[(int)p[0]] = 1;
        }
        __device__ void model(const real*, Input, Rng&, Output& out, const Table& table) { out.record(0, table.values[1]); }";
    let found = simulate(&from_text(text, Precision::Double, 1, 1, |_| ()), &[1.0, 4.0, 0.0, 10.0, 1.0], 1, 99, cpu);
    assert_eq!(found.failures, [Failure::None, Failure::ArrayIndex, Failure::None, Failure::Crash, Failure::None]);
    assert_eq!([0, 2, 4].map(|set| found.mean[set]), [1.0, 0.0, 1.0]);
}

/// Those that have not ended.
fn workers_of(host: u32) -> Vec<String> {
    let is_worker = |stat: &String| stat.contains("(swarmfit-worker)") && !stat.contains(") Z ");
    let stats =
        glob::glob("/proc/[0-9]*/stat").unwrap().flatten().filter_map(|file| std::fs::read_to_string(file).ok());
    let fields = stats.filter(is_worker).map(|stat| stat.split(' ').map(String::from).collect::<Vec<_>>());
    fields.filter(|fields| fields[3] == host.to_string()).map(|fields| fields[0].clone()).collect()
}

fn is_alive(process: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "{what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn need_proc() -> Result<(), String> {
    if cfg!(target_os = "linux") { Ok(()) } else { Err("it finds processes through Linux's /proc".into()) }
}

pub fn workers_are_kept_replaced_when_killed_and_released() -> Result<(), String> {
    need_proc()?;
    Runtime::get().release();
    let (model, own) = (troubled(), std::process::id());
    let launch = Launch { threads: Some(1), ..on(Backend::Cpu) };
    let run = || bits(&model.simulate(&[0.0; 4], &Sampling::new(1, 100), &launch, NEVER).unwrap());
    let (before, first) = (run(), workers_of(own));
    assert!(run() == before && first.len() == 1 && workers_of(own) == first);
    assert!(Command::new("sh").args(["-c", &format!("kill -9 {}", first[0])]).status().unwrap().success());
    wait_until("the worker survived its kill", || !is_alive(&first[0]));
    assert!(run() == before && workers_of(own).len() == 1);
    Runtime::get().release();
    assert!(workers_of(own).is_empty());
    Ok(())
}

/// Says when its model has been loaded, and never returns.
pub fn run_an_endless_model() {
    let launch = Launch { threads: Some(1), ..on(Backend::Cpu) };
    let run = |point: [f64; 4]| troubled().simulate(&point, &Sampling::new(1, 1), &launch, NEVER).unwrap();
    run([0.0; 4]);
    println!("loaded");
    run([ENDLESS, 0.0, 0.0, 0.0]);
}

pub fn a_killed_host_leaves_no_worker_and_no_file() -> Result<(), String> {
    need_proc()?;
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let mut host = command.env(CHILD, "1").env("TMPDIR", folder.path()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(host.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let workers = workers_of(host.id());
    let is_running = |stat| std::fs::read_to_string(stat).is_ok_and(|stat| stat.contains(") R "));
    let threads = format!("/proc/{}/task/*/stat", workers[0]);
    wait_until("the model did not start", || glob::glob(&threads).unwrap().flatten().any(is_running));
    host.kill().unwrap();
    host.wait().unwrap();
    wait_until("a worker outlived its host", || !is_alive(&workers[0]));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    Ok(())
}
