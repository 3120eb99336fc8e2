//! NVRTC compiles every kernel in every variant. It needs no GPU.

mod common;

use common::{Suite, capability, from_text, nvrtc};
use rayon::prelude::*;
use swarmfit::array::distance::{self, Distance, Metric};
use swarmfit::array::kmeans::{self, ClusterDistance};
use swarmfit::array::{Points, gru, perceptron};
use swarmfit::backend::compile::{Precision, Program};
use swarmfit::backend::gpu::Version;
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
    let files = files.into_iter().flatten().flatten().filter(|file| {
        !file.ends_with("bleaching_before.cu") && !std::fs::read_to_string(file).unwrap().contains("real factor(")
    });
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

fn a_prepared_lattice_compiles_in_each_form_and_its_course_does_not_spill() -> Result<(), String> {
    let form = |(text, form, precision): (&str, &str, Precision)| {
        from_text(&format!("#define SWARMFIT_FORM swarmfit::Forms<24, {form}\n{text}"), precision, 1, 1, |_| ())
            .program()
    };
    let (nvrtc, text) = (nvrtc()?, include_str!("../matlab/examples/models/force_recruited.cu"));
    let plain = "#include \"filament.cuh\"\nLATTICE_MODEL(Filament)";
    let all = [
        (text, "1, 1>::Course", Precision::Single),
        (plain, "1, 2>::Course", Precision::Single),
        (text, "2, 2>::Pilot", Precision::Single),
        (text, "2, 2>::Survey", Precision::Double),
    ];
    all.into_par_iter().for_each(|one| {
        let log = nvrtc.compile(&form(one).generic(), capability(9, 0)).unwrap_or_else(|error| panic!("{error}")).log;
        let course = log.split("Function properties for ").find(|part| part.starts_with("swarmfit_count")).unwrap();
        assert!(
            !log.contains("warning") && (!one.1.ends_with("Course") || course.contains(" 0 bytes spill stores")),
            "{log}"
        );
    });
    Ok(())
}

fn nvrtc_names_the_users_file_and_line_and_we_add_advice() -> Result<(), String> {
    let nvrtc = nvrtc()?;
    for &(text, words) in common::mistakes_for(&nvrtc) {
        let program = from_text(text, Precision::Single, 1, 1, |_| ()).program();
        common::assert_explained(&nvrtc.compile(&program, capability(9, 0)).err().expect(text), words);
    }
    Ok(())
}

/// One of each kind, and each with a path that depends on the card.
fn programs_of_every_kind(card: Version) -> Vec<Program> {
    let filament = |method| Model::of_filament(Settings { method, ..Settings::default() }).unwrap().program();
    let own = |text: &str, precision| from_text(text, precision, 1, 10, |settings| settings.channels = 64).program();
    let form = |form: &str, precision| {
        let text = include_str!("../matlab/examples/models/force_recruited.cu");
        own(&format!("#define SWARMFIT_FORM swarmfit::Forms<24, {form}\n{text}"), precision).generic()
    };
    let samplers = own(include_str!("models/samplers.cu"), Precision::Double).generic();
    let relax = own(include_str!("../matlab/examples/models/relax.cu"), Precision::Single);
    let points = Points::new("X", vec![0.0f32, 1.0, 2.0, 4.0], 2, 2).unwrap();
    let mut all =
        vec![Program::AVERAGE, Program::MERGE, Program::FINISH, Program::PHILOX_SAMPLE, perceptron::program()];
    all.push(swarmfit::fit::leapfrog::program());
    all.extend([filament(Method::Exact), filament(Method::Exact).generic(), filament(Method::FixedStep), samplers]);
    all.extend([Program { counts_cells: true, ..relax.clone() }, Program { packs_sets: true, ..relax.clone() }, relax]);
    all.extend([own(include_str!("models/ising.cu"), Precision::Double), form("1, 1>::Course", Precision::Single)]);
    all.extend([form("2, 2>::Pilot", Precision::Single), form("2, 2>::Survey", Precision::Double)]);
    all.extend(distance::programs(Distance { metric: Metric::Euclidean, parameter: None }, &points).unwrap());
    let [lloyd, screen] = kmeans::programs::<f32>(ClusterDistance::Sqeuclidean, 128);
    all.push(lloyd);
    // Only cards from 8.0 screen on tensor cores.
    all.extend([screen, distance::screen_program::<f32>(128)].into_iter().filter(|_| card.major >= 8));
    let (mode, reset) = (gru::OutputMode::Last, gru::ResetGate::After);
    let shape = |hidden| gru::Shape { features: 1, hidden, layers: 1, outputs: 1, mode, reset };
    all.extend(gru::programs(&shape(128), Precision::Single));
    all.push(gru::programs(&shape(300), Precision::Double)[2].clone());
    all
}

/// ptxas refuses a kernel with over 48 KiB of shared memory, which every card has and no launch of ours exceeds.
fn every_kernel_compiles_for_each_card() -> Result<(), String> {
    const CARDS: [(i32, i32); 9] = [(6, 1), (7, 0), (7, 5), (8, 0), (8, 6), (8, 9), (9, 0), (10, 0), (12, 0)];
    let nvrtc = nvrtc()?;
    let cards = CARDS.map(|(major, minor)| capability(major, minor)).into_iter().filter(|&card| nvrtc.serves(card));
    let builds =
        Vec::from_iter(cards.flat_map(|card| programs_of_every_kind(card).into_iter().map(move |one| (card, one))));
    let is_about_the_code = |line: &&str| line.contains("warning") && !line.contains("Architectures prior to");
    let complaint = |(card, program): &(Version, Program)| {
        let log = match nvrtc.compile(program, *card) {
            Ok(image) => image.log.lines().find(is_about_the_code)?.to_owned(),
            Err(error) => error.message,
        };
        Some(format!("{} for {card}: {log}", program.file))
    };
    let complaints: Vec<String> = builds.par_iter().filter_map(complaint).collect();
    assert!(complaints.is_empty() && !builds.is_empty(), "{}", complaints.join("\n"));
    println!("NVRTC {}: {} builds", nvrtc.version(), builds.len());
    Ok(())
}

fn main() {
    // It takes minutes, so only tests/platforms/nvrtcs asks for it.
    if std::env::var_os("SWARMFIT_TEST_ALL_CARDS").is_some() {
        let tests: common::Named<common::Skippable> =
            named![every_kernel_compiles_for_each_card, nvrtc_names_the_users_file_and_line_and_we_add_advice];
        Suite::default().once(tests).run()
    }
    Suite::default()
        .once(named![
            the_built_in_kernels_compile_and_the_usual_ones_do_not_spill,
            the_example_and_test_models_compile_in_both_precisions,
            a_prepared_lattice_compiles_in_each_form_and_its_course_does_not_spill,
            nvrtc_names_the_users_file_and_line_and_we_add_advice,
        ])
        .run()
}
