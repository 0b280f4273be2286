//! `--out`: writing a command's document without destroying anything.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::interface::{MAX_OBJECT_BYTES, read_bounded};
use parabiont::{Candidate, Error, ObjectType, Result, Review, inspect};
use serde_json::Value;

use crate::output::{Exit, Output};

// Where a command's JSON document goes.
#[derive(Args)]
pub struct Destination {
    /// Write it here, with mode 0600, instead of to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Replace that file even if it is not an earlier document of the same kind
    #[arg(long, requires = "out")]
    force: bool,
}

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Document {
    Candidate,
    Review,
    Signed(ObjectType),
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
        match self.path() {
            Some(path) => {
                write(path, &format!("{document}\n")).map_err(|cause| Error::file(path, cause))?;
                out.report(&value, || lines)
            }
            None if out.is_json() => {
                value[key] = serde_json::from_str(document).unwrap_or_default();
                out.report(&value, Vec::new)
            }
            None => {
                lines.iter().for_each(|line| out.note(line));
                out.raw(&format!("{}\n", parabiont::interface::visible_json(document)))
            }
        }
    }

    /// Fails if writing would destroy one of the command's own inputs, or anything but an earlier `kind`.
    pub fn check(&self, kind: Document, inputs: &[&Path]) -> Result<()> {
        let Some(path) = self.path().filter(|path| !is_stream(path)) else { return Ok(()) };
        if inputs.iter().any(|input| is_same_file(path, input.metadata())) {
            return Err(Error::file(path, "is also an input, and would be lost; choose another --out"));
        }
        match File::open(path).and_then(|file| read_bounded(file, MAX_OBJECT_BYTES)) {
            _ if self.force => Ok(()),
            Ok(earlier) if earlier.is_empty() || kind.may_replace(&earlier) => Ok(()),
            Ok(_) => Err(Error::file(
                path,
                format_args!(
                    "holds no earlier {}, and would be lost; choose another --out, or add --force",
                    kind.noun()
                ),
            )),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(cause) => Err(Error::file(path, cause)),
        }
    }

    /// The file, unless it is standard output under any name.
    fn path(&self) -> Option<&Path> {
        let stdout = || File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata();
        self.out.as_deref().filter(|&path| path != "-" && !(is_stream(path) && is_same_file(path, stdout())))
    }
}

impl Document {
    fn may_replace(self, earlier: &[u8]) -> bool {
        match self {
            Self::Candidate => Candidate::parse(earlier).is_ok(),
            Self::Review => Review::parse(earlier).is_ok(),
            Self::Signed(kind) => {
                inspect(earlier).is_ok_and(|earlier| family(earlier.object_type) == family(kind))
            }
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Candidate => "candidate",
            Self::Review => "review",
            Self::Signed(kind) => kind.noun(),
        }
    }
}

/// A parcel is an envelope in a wrapper, and one file often holds a line's latest, whichever it is.
fn family(kind: ObjectType) -> ObjectType {
    if kind == ObjectType::Parcel { ObjectType::Envelope } else { kind }
}

fn is_same_file(path: &Path, other: io::Result<Metadata>) -> bool {
    let identity = |file: io::Result<Metadata>| file.ok().map(|file| (file.dev(), file.ino()));
    identity(other).is_some_and(|other| identity(path.metadata()) == Some(other))
}

/// Whether this is a device, a pipe, or the name of an open descriptor, which may have a log behind it.
fn is_stream(path: &Path) -> bool {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
    let is_descriptor =
        folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"));
    let leads_to_stream = |target| path.exists() && is_stream(&path.with_file_name("").join(target));
    is_descriptor
        || path.metadata().is_ok_and(|file| !file.is_file())
        || fs::read_link(path).is_ok_and(leads_to_stream)
}

/// Replaces a file in one step. A stream is simply written to.
fn write(path: &Path, text: &str) -> io::Result<()> {
    if is_stream(path) {
        return File::options().append(true).open(path)?.write_all(text.as_bytes());
    }
    // A link that leads nowhere yet stays a link.
    if path.is_symlink() && !path.exists() {
        File::options().write(true).create(true).truncate(false).mode(0o600).open(path)?;
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut staged =
        tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(|cause| cause.kind())?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    staged.persist(&path).map(drop).map_err(|failure| failure.error)
}
