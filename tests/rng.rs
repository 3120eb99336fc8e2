//! Philox against cuRAND's own answers, which tests/data/curand.cu printed.

mod common;

use common::{Suite, assert_near};
use swarmfit::backend::{Backend, Runtime};
use swarmfit::rng::{Draws, Philox};

fn draws(backend: Backend, [seed, subsequence, offset]: [u64; 3], count: usize) -> Draws {
    match backend {
        Backend::Cpu => Draws::new(&Philox::new(seed, subsequence, offset), count),
        Backend::Gpu => Runtime::get().with_gpu(|gpu| gpu.draws(seed, subsequence, offset, count)).unwrap(),
    }
}

fn equals_curand(backend: Backend) {
    let rows: Vec<Vec<&str>> =
        include_str!("data/curand.csv").lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 8);
    for row in rows {
        let stream = [0, 1, 2].map(|column| row[column].parse().unwrap());
        let truth: Vec<f64> = row[3..].iter().map(|cell| cell.parse().unwrap()).collect();
        let found = draws(backend, stream, 6);
        assert_eq!(found.bits, truth[..6], "{stream:?}");
        assert_eq!(found.uniform[..2], [truth[6], truth[7]].map(|value| f64::from(value as f32)), "{stream:?}");
        assert_eq!(found.uniform_double[..2], truth[11..13], "{stream:?}");
        (0..3).for_each(|k| assert_near(found.normal[k], truth[8 + k], 1e-5, format!("normal of {stream:?}")));
        (0..2).for_each(|k| {
            assert_near(found.normal_double[k], truth[13 + k], 1e-12, format!("double normal of {stream:?}"))
        });
    }
}

fn an_offset_skips_that_many_words(backend: Backend) {
    let mut random = Philox::new(1, 0, 0);
    let mut wide = || u64::from(random.bits()) << 32 | u64::from(random.bits());
    for skipped in 0..40 {
        let (seed, subsequence, offset) = (wide(), wide(), wide() / 2);
        let whole = draws(backend, [seed, subsequence, offset], 50);
        assert_eq!(
            draws(backend, [seed, subsequence, offset + skipped], 10).bits,
            whole.bits[skipped as usize..][..10]
        );
        assert_eq!(whole.bits, draws(Backend::Cpu, [seed, subsequence, offset], 50).bits);
    }
}

fn main() {
    Suite::default().on_both(named![equals_curand, an_offset_skips_that_many_words]).run()
}
