//! The CPU's three code paths.

use swarmfit::backend::compile::Compile;
use swarmfit::backend::cpu::lanes::Instructions;
use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::model::filament::Settings;
use swarmfit::model::{Failure, Sampling};
use swarmfit::named::Named;

use crate::accuracy::assert_master_equation;
use crate::common::{at_times, bits, model, on};
use crate::repeatability::random_points;

fn check(instructions: Instructions) -> Result<(), String> {
    if instructions > Instructions::available() {
        return Err(format!("this processor lacks {}", instructions.name()));
    }
    let with = |instructions| Launch { instructions: Some(instructions), ..on(Backend::Cpu) };
    assert_master_equation(&with(instructions), Compile::Default, 50_000);

    // The best path is itself compared with the kernel's source. The counts leave some lanes idle.
    let other = if instructions == Instructions::Portable { Instructions::available() } else { Instructions::Portable };
    for (units, repetitions) in [(1, 1), (4, 15), (5, 17), (24, 41), (127, 9)] {
        let model = model(Settings { units, ..at_times(&[0.0, 7.5, 30.0, 31.0, 140.0]) });
        let sampling = Sampling { seeds: vec![u64::MAX - 5], first_repetition: (1 << 32) - 4, repetitions };
        let run = |set| model.simulate(&random_points(&model, 25), &sampling, &with(set), NEVER).unwrap();
        let found = run(instructions);
        assert!(found.failures.contains(&Failure::None) && bits(&found) == bits(&run(other)), "{units} units");
    }
    Ok(())
}

pub fn portable_code_is_exact_and_has_the_same_bits() -> Result<(), String> {
    check(Instructions::Portable)
}

pub fn avx2_is_exact_and_has_the_same_bits() -> Result<(), String> {
    check(Instructions::Avx2)
}

pub fn avx512_is_exact_and_has_the_same_bits() -> Result<(), String> {
    check(Instructions::Avx512)
}
