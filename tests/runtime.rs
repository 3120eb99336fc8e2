//! The state that lives across calls: interrupts, release, threads and forks.

mod common;

use std::cell::Cell;

use common::{SET_D, Suite, at_times, bits, model, on, simulate, small};
use swarmfit::backend::{Backend, Launch, NEVER, Runtime};
use swarmfit::error::Status;
use swarmfit::model::Sampling;
use swarmfit::model::filament::{Method, Settings};

fn answer(backend: Backend) -> Vec<u64> {
    bits(&simulate(&model(small(&[20.0, 60.0])), &SET_D, 1, 500, backend))
}

/// Each of these runs would take hours.
fn an_interrupt_stops_the_work_and_the_next_call_is_right(backend: Backend) {
    let before = answer(backend);
    for (method, duration, streams) in
        [(Method::Exact, 1e7, None), (Method::Exact, 1e7, Some(32)), (Method::FixedStep, 4e5, None)]
    {
        let polls = Cell::new(0);
        let model = model(Settings { method, ..at_times(&[duration]) });
        let launch = Launch { streams, ..on(backend) };
        let outcome = model
            .simulate(&SET_D.repeat(64), &Sampling::new(1, 100_000), &launch, &|| polls.replace(polls.get() + 1) >= 3);
        assert_eq!(outcome.unwrap_err().status, Status::Interrupted);
        assert_eq!(answer(backend), before);
    }
}

fn our_threads() -> usize {
    let name = |task: std::io::Result<std::fs::DirEntry>| {
        std::fs::read_to_string(task.unwrap().path().join("comm")).unwrap_or_default()
    };
    std::fs::read_dir("/proc/self/task").unwrap().map(name).filter(|name| name.trim() == "swarmfit").count()
}

fn release_ends_the_threads() -> Result<(), String> {
    std::fs::metadata("/proc/self/task").map_err(|_| "there is no /proc to count threads in")?;
    answer(Backend::Cpu);
    assert!(our_threads() > 0);
    Runtime::get().release();
    // A joined thread can stay listed for a moment.
    assert!((0..1000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        our_threads() == 0
    }));
    Ok(())
}

fn a_call_after_release_is_right(backend: Backend) {
    let before = answer(backend);
    Runtime::get().release();
    Runtime::get().release();
    assert_eq!(answer(backend), before);
}

fn several_threads_may_call_at_once(backend: Backend) {
    let before = answer(backend);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| (0..10).for_each(|_| assert_eq!(answer(backend), before)));
        }
    });
}

#[cfg(unix)]
fn a_forked_child_runs_on_the_cpu(backend: Backend) {
    let (on_cpu, before) = (answer(Backend::Cpu), answer(backend));
    let in_child = || {
        let automatic =
            model(small(&[20.0, 60.0])).simulate(&SET_D, &Sampling::new(1, 500), &Launch::default(), NEVER).unwrap();
        assert_eq!(bits(&automatic), on_cpu);
        if backend == Backend::Gpu {
            assert_eq!(Runtime::get().settle(backend.into()).unwrap_err().status, Status::Forked);
        }
        Runtime::get().release();
    };
    let mut status = -1;
    // SAFETY: the child only simulates and exits, and an alarm ends it if it hangs.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            libc::_exit(std::panic::catch_unwind(std::panic::AssertUnwindSafe(in_child)).is_err().into());
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert_eq!(status, 0);
    assert_eq!(answer(backend), before);
}

fn main() {
    let suite = Suite::default().once(named![release_ends_the_threads]).on_both(named![
        an_interrupt_stops_the_work_and_the_next_call_is_right,
        a_call_after_release_is_right,
        several_threads_may_call_at_once,
    ]);
    #[cfg(unix)]
    let suite = suite.on_both(named![a_forked_child_runs_on_the_cpu]);
    suite.run()
}
