//! With the feature `header`, writes `parabiont.h` into `OUT_DIR`. Ordinary builds do nothing here.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "header")]
    header();
}

#[cfg(feature = "header")]
fn header() {
    println!("cargo::rerun-if-changed=src/ffi");
    let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let config = cbindgen::Config::from_file("src/ffi/cbindgen.toml").expect("cbindgen.toml is valid");
    let header = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate();
    header.expect("cbindgen reads src/ffi").write_to_file(out.join("parabiont.h"));
}
