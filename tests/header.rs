//! The committed C header is the one that cbindgen writes. `make header` rewrites it.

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
