//! The committed C header, and the options in the help, follow from the source. `make header` rewrites them.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    let header = root.join("include/swarmfit.h");
    if std::env::var_os("SWARMFIT_WRITE_HEADER").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    assert!(std::fs::read(header).unwrap() == generated, "include/swarmfit.h is stale; run `make header`");

    let text = String::from_utf8(generated).unwrap();
    let strays: Vec<_> =
        text.lines().filter(|line| line.starts_with("typedef") && !line.contains("swarmfit_")).collect();
    assert!(strays.is_empty(), "types without the prefix could clash with a user's: {strays:?}");
}

/// The options stand from the first line that starts with "Options for" to the one about the result.
#[test]
fn the_help_lists_the_options_as_they_are_declared() {
    for (function, lines) in swarmfit::option_help() {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("matlab/+swarmfit/{function}.m"));
        let text = std::fs::read_to_string(&file).unwrap();
        let [start, end] = ["    %   Options for ", "    %   The result is "].map(|mark| text.find(mark).expect(mark));
        let options: String = lines.iter().map(|line| format!("    %   {line}").trim_end().to_owned() + "\n").collect();
        let current = [&text[..start], &options, &text[end..]].concat();
        if std::env::var_os("SWARMFIT_WRITE_HEADER").is_some() {
            std::fs::write(&file, &current).unwrap();
        }
        assert!(std::fs::read_to_string(file).unwrap() == current, "{function}.m is stale; run `make header`");
    }
}
