//! `--out`: writing a command's document without destroying anything.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::{Error, Result, read_bounded};
use serde_json::Value;

use crate::output::{Exit, Output};

// Where a command's JSON document goes.
#[derive(Args)]
pub struct Destination {
    /// Write it here, with mode 0600, instead of to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Destination {
    /// Writes `document` and reports on it. Under `--json` with no file, it joins `value` under `key`.
    pub fn deliver(
        &self,
        out: &Output,
        key: &str,
        document: &str,
        mut value: Value,
        lines: Vec<String>,
    ) -> Exit {
        match self.out.as_deref().filter(|&path| path != "-") {
            Some(path) => {
                replace(path, document).map_err(|cause| Error::file(path, cause))?;
                out.report(&value, || lines)
            }
            None if out.is_json() => {
                value[key] = serde_json::from_str(document).unwrap_or_default();
                out.report(&value, Vec::new)
            }
            None => {
                lines.iter().for_each(|line| out.note(line));
                out.raw(&format!("{}\n", parabiont::visible_json(document)))
            }
        }
    }

    /// Fails if writing would destroy a key, a store, or one of the command's own inputs.
    pub fn spare(&self, inputs: &[&Path]) -> Result<()> {
        let identity = |path: &Path| {
            fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()))
        };
        match &self.out {
            Some(out)
                if identity(out)
                    .is_some_and(|out| inputs.iter().any(|input| identity(input) == Some(out))) =>
            {
                Err(Error::file(out, "is also an input, and would be lost; choose another --out"))
            }
            Some(out) if identity(out).is_some() && is_precious(out) => {
                Err(Error::file(out, "is a key or a store, and would be lost; choose another --out"))
            }
            _ => Ok(()),
        }
    }
}

fn is_precious(path: &Path) -> bool {
    let start = File::open(path).and_then(|file| read_bounded(file, 16)).unwrap_or_default();
    start.starts_with(b"-----BEGIN") || start.starts_with(b"SQLite format")
}

/// Replaces a file in one step. A device or a pipe is simply written to.
fn replace(path: &Path, document: &str) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        return fs::write(path, format!("{document}\n"));
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut staged =
        tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(|cause| cause.kind())?;
    writeln!(staged, "{document}")?;
    staged.as_file().sync_all()?;
    staged.persist(&path).map(drop).map_err(|failure| failure.error)
}
