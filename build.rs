//! Sets the link flags that a library loaded into MATLAB or Octave needs.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A host unloads a MEX file on `clear`. Unmapping Rust code under a pending thread-local
    // destructor crashes, so the library stays mapped and frees its resources in mexAtExit.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
