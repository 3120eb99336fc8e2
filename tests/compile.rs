//! When a model is compiled: the three modes, includes, and the cache on disk. Each run is a process of its own.

mod common;

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use common::{Suite, simulate, with_body};
use swarmfit::backend::Backend;
use swarmfit::backend::compile::{Precision, UserCode, read_with_includes};
use swarmfit::model::user::{Settings, output_steps};
use swarmfit::model::{Model, Parameters};
use swarmfit::named::Named;
use tempfile::TempDir;

const CHILD: &str = "SWARMFIT_TEST_SIZES";
const MAIN: &str = "a \"b\" 'é' $(c).cu";

/// Simulates the file at each size. Prints the answer, the build's initial, and ! if it was compiled.
fn child(sizes: &str) {
    let arguments: Vec<String> = std::env::args().collect();
    let backend = if arguments[2] == "gpu" { Backend::Gpu } else { Backend::Cpu };
    for size in sizes.split(' ') {
        let code = UserCode::new(read_with_includes(Path::new(&arguments[1])).unwrap(), Vec::new(), Precision::Single);
        let settings = Settings::new(code.unwrap(), output_steps(size.parse().unwrap()).unwrap());
        let model = Model::of_user(settings, Parameters::named(vec!["p".into()]).unwrap()).unwrap();
        let compiled = match model.prepare(backend.into()) {
            Ok(facts) => facts.compile_seconds > 0.0,
            Err(error) => return print!("{:?} {error}", error.status.identifier()),
        };
        let found = simulate(&model, &[0.0], 1, 1, backend);
        print!("{}{}{} ", found.mean[0], &found.facts.variant.unwrap().name()[..1], if compiled { "!" } else { "" });
    }
}

struct Project {
    folder: TempDir,
    backend: Backend,
}

impl Project {
    /// A model whose answer is its size plus 100, by way of two includes.
    fn new(backend: Backend) -> Self {
        let project =
            Self { folder: tempfile::Builder::new().prefix("my 'é' \"models\" ").tempdir().unwrap(), backend };
        project
            .write(MAIN, &format!("#include \"sub dir/a.cuh\"\r\n{}", with_body("out.record(0, out.size() + BASE);")));
        project
            .write("sub dir/a.cuh", "\u{FEFF}#pragma once\n#include \"a.cuh\"\n#include \"../b.h\" /* a\ncomment */");
        project.write("b.h", "#if 0\n#include \"absent.h\"\n#endif\nconstexpr int BASE = 100;");
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn start(&self, sizes: &str, variables: &[(&str, &str)]) -> Child {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg(self.folder.path().join(MAIN)).arg(self.backend.name()).env(CHILD, sizes).stdout(Stdio::piped());
        command.env("SWARMFIT_CACHE", self.folder.path().join("cache")).env_remove("SWARMFIT_COMPILE");
        command.envs(variables.iter().copied()).spawn().unwrap()
    }

    fn run(&self, sizes: &str, variables: &[(&str, &str)]) -> String {
        printed_by(self.start(sizes, variables))
    }

    fn entries(&self) -> Vec<std::path::PathBuf> {
        fs::read_dir(self.folder.path().join("cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

fn printed_by(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn each_mode_compiles_when_it_should(backend: Backend) {
    let project = Project::new(backend);
    let often = "1 2 2 2 2 2 2 2 2 2 2 1";
    assert_eq!(project.run(often, &[]), "101g! 102g 102g 102g 102g 102g 102g 102g 102g 102s! 102s 101g");
    assert_eq!(project.run("1 2", &[]), "101g 102s");
    assert_eq!(project.run(often, &[("SWARMFIT_COMPILE", "Generic")]).replace("102g ", ""), "101g 101g");
    assert_eq!(project.run("1 2 1", &[("SWARMFIT_COMPILE", "specialized")]), "101s! 102s 101s");
    assert!(project.run("1", &[("SWARMFIT_COMPILE", "fast")]).contains("SWARMFIT_COMPILE must be 'specialized'"));
}

fn the_cache_survives_races_damage_and_edits(backend: Backend) {
    let project = Project::new(backend);
    let racers: Vec<Child> = (0..3).map(|_| project.start("1", &[])).collect();
    racers.into_iter().for_each(|racer| assert_eq!(printed_by(racer).trim_end_matches('!'), "101g"));
    assert_eq!(project.run("1", &[]), "101g");
    for entry in project.entries() {
        let mut bytes = fs::read(&entry).unwrap();
        bytes[200..300].fill(0xCC);
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!([project.run("1", &[]), project.run("1", &[])], ["101g!", "101g"]);
    project.write("b.h", "constexpr int BASE = 200;");
    assert_eq!(project.run("1", &[]), "201g!");
    project.write("b.h", "\nconstexpr int BASE = missing;");
    let said = project.run("1", &[]);
    assert!(
        said.contains(MAIN) && (said.contains("\nb.h:2") || said.contains("\nb.h(2)")) && said.contains("missing"),
        "{said}"
    );
}

fn a_model_runs_where_no_cache_can_be_written(backend: Backend) {
    let project = Project::new(backend);
    // Even root cannot make a folder inside a file.
    let blocked = project.folder.path().join("b.h");
    let no_home = [("SWARMFIT_CACHE", ""), ("XDG_CACHE_HOME", blocked.to_str().unwrap())];
    assert_eq!(project.run("1 2", &no_home), "101g! 102g");
    assert_eq!(project.run("1", &[("SWARMFIT_CACHE_MB", "0")]), "101g!");
    assert!(!project.folder.path().join("cache").exists());
    assert_eq!(project.run("1", &[("TMPDIR", blocked.to_str().unwrap())]), "101g!");
    assert!(project.entries().iter().all(|entry| entry.is_file()));
}

#[cfg(unix)]
fn the_compiler_is_part_of_the_key_and_a_missing_one_is_explained(cpu: Backend) {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new(cpu);
    let other = project.folder.path().join("other c++");
    project.write("other c++", "#!/bin/sh\n[ -n \"$BROKEN\" ] && [ \"$1\" != --version ] && exit 3\nexec c++ \"$@\"\n");
    fs::set_permissions(&other, fs::Permissions::from_mode(0o755)).unwrap();
    let chosen = ("SWARMFIT_CXX", other.to_str().unwrap());
    assert_eq!(project.run("1", &[]), "101g!");
    assert!(project.run("1", &[chosen, ("BROKEN", "1")]).contains("ended with exit status: 3"));
    assert_eq!(project.run("1", &[chosen]), "101g!");
    // Hybrid stays with its cached build when it cannot specialise.
    assert_eq!(project.run(&["1"; 11].join(" "), &[chosen, ("BROKEN", "1")]), ["101g"; 11].join(" "));
    for (variable, words) in [(("PATH", "/nowhere"), "apt install g++"), (("SWARMFIT_CXX", "/no/c++"), "'/no/c++'")] {
        let said = project.run("1", &[variable]);
        assert!(said.contains("model:noCompiler") && said.contains(words), "{said}");
    }
}

fn main() {
    if let Ok(sizes) = std::env::var(CHILD) {
        return child(&sizes);
    }
    let suite = Suite::default().on_both(named![
        each_mode_compiles_when_it_should,
        the_cache_survives_races_damage_and_edits,
        a_model_runs_where_no_cache_can_be_written,
    ]);
    #[cfg(unix)]
    let suite = suite.on(&[Backend::Cpu], named![the_compiler_is_part_of_the_key_and_a_missing_one_is_explained]);
    suite.run()
}
