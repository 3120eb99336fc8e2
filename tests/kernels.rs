//! NVRTC compiles every kernel in every variant. It needs no GPU.

mod common;

use common::{Suite, capability, from_text, nvrtc};
use rayon::prelude::*;
use swarmfit::backend::compile::{Precision, Program};
use swarmfit::model::Model;
use swarmfit::model::filament::{Method, Settings};

/// Compiles each program, specialised and generic, for these devices. Gives those that spill registers.
fn compile_all(programs: Vec<Program>, devices: &[(i32, i32)]) -> Result<Vec<Program>, String> {
    let nvrtc = nvrtc()?;
    let variants: std::collections::HashSet<Program> =
        programs.into_iter().flat_map(|program| [program.generic(), program]).collect();
    let builds: Vec<_> =
        variants.iter().flat_map(|program| devices.iter().map(move |device| (program, device))).collect();
    let spills = |&(program, &(major, minor)): &(&Program, &(i32, i32))| {
        let image = nvrtc.compile(program, capability(major, minor)).unwrap_or_else(|error| panic!("{error}"));
        assert!(image.code.starts_with(b"\x7fELF") && !image.log.contains("warning"), "{}", image.log);
        image.log.lines().any(|line| line.contains("spill stores") && !line.contains(" 0 bytes spill stores"))
    };
    Ok(builds.into_par_iter().filter(spills).map(|(program, _)| program.clone()).collect())
}

fn the_built_in_kernels_compile_and_the_usual_ones_do_not_spill() -> Result<(), String> {
    let filaments = [Method::Exact, Method::FixedStep].into_iter().flat_map(|method| {
        [1, 24, 128]
            .map(|units| Model::of_filament(Settings { method, units, ..Settings::default() }).unwrap().program())
    });
    let programs =
        filaments.chain([Program::AVERAGE, Program::MERGE, Program::FINISH, Program::PHILOX_SAMPLE]).collect();
    let spilling = compile_all(programs, &[(7, 5), (9, 0)])?;
    assert!(spilling.iter().all(|program| program.sizes == [("UNITS", 128)]), "{spilling:?}");
    Ok(())
}

fn the_example_and_test_models_compile_in_both_precisions() -> Result<(), String> {
    let files = ["matlab/examples/models/*.cu", "tests/models/*.cu"].map(|pattern| glob::glob(pattern).unwrap());
    let files = files.into_iter().flatten().flatten().filter(|file| !file.ends_with("bleaching_before.cu"));
    let programs = files.flat_map(|file| {
        [Precision::Single, Precision::Double].map(|precision| {
            let model = from_text(&std::fs::read_to_string(&file).unwrap(), precision, 1, 10, |settings| {
                settings.channels = 64
            });
            model.program()
        })
    });
    let mut programs: Vec<Program> = programs.collect();
    programs.extend([
        Program { counts_cells: true, ..programs[0].clone() },
        Program { packs_sets: true, ..programs[0].clone() },
    ]);
    assert!(programs.len() >= 16);
    compile_all(programs, &[(9, 0)]).map(drop)
}

fn nvrtc_names_the_users_file_and_line_and_we_add_advice() -> Result<(), String> {
    let nvrtc = nvrtc()?;
    // Older versions do not notice the first two.
    let unnoticed = if nvrtc.version() < capability(12, 9) { 2 } else { 0 };
    for &(text, words) in &common::MISTAKES[unnoticed..] {
        let program = from_text(text, Precision::Single, 1, 1, |_| ()).program();
        common::assert_explained(&nvrtc.compile(&program, capability(9, 0)).err().expect(text), words);
    }
    Ok(())
}

fn main() {
    Suite::default()
        .once(named![
            the_built_in_kernels_compile_and_the_usual_ones_do_not_spill,
            the_example_and_test_models_compile_in_both_precisions,
            nvrtc_names_the_users_file_and_line_and_we_add_advice,
        ])
        .run()
}
