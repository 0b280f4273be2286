//! Writes the C shims, the header, and the Python and Go that only forward, from `operations.rs`.
//!
//! `make generate` runs it. With `--check` it changes nothing, and fails if a file is not what it would write.

mod c;
mod go;
mod model;
mod operations;
mod python;
mod shapes;
mod words;

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

fn main() -> ExitCode {
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR")).expect("the source is there");
    let only_check = std::env::args().any(|argument| argument == "--check");
    let mut drifted = Vec::new();
    let mut put = |path: &str, text: String| {
        let text = formatted(path, text);
        if std::fs::read_to_string(path).is_ok_and(|present| present == text) {
        } else if only_check {
            drifted.push(path.to_owned());
        } else {
            std::fs::write(path, text).expect("the source is writable");
        }
    };

    let interface = operations::describe();
    put("src/ffi/generated.rs", c::shims(&interface));
    // cbindgen reads the shims from their file, beside the exports that are written by hand.
    let header = c::header(&interface);
    put("bindings/python/src/parabiont/_prototypes.py", python::prototypes(&header));
    put("include/parabiont.h", header);
    put("bindings/python/src/parabiont/_types.py", python::types(&interface));
    put("bindings/python/src/parabiont/_operations.py", python::operations(&interface));
    for (name, text) in go::files(&interface) {
        put(&format!("bindings/go/{name}"), text);
    }

    drifted.iter().for_each(|path| eprintln!("{path} is out of date; run `make generate`"));
    if drifted.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Passes text through the formatter of its language.
fn formatted(path: &str, text: String) -> String {
    let (program, arguments): (_, &[_]) = match Path::new(path).extension().and_then(|ending| ending.to_str())
    {
        Some("rs") => ("rustfmt", &["--edition", "2024"]),
        Some("py") => ("ruff", &["format", "--stdin-filename", path]),
        Some("go") => ("gofmt", &[]),
        _ => return text,
    };
    let started = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut formatter = started.unwrap_or_else(|cause| panic!("{program} is needed: {cause}"));
    // Each formatter reads all of its input before it writes.
    formatter.stdin.take().expect("it is piped").write_all(text.as_bytes()).expect("it reads its input");
    let output = formatter.wait_with_output().expect("it was started");
    assert!(output.status.success(), "{program} cannot read what was generated for {path}:\n{text}");
    String::from_utf8(output.stdout).expect("source is UTF-8")
}
