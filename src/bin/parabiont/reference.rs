//! The commands that describe things: `policy`, `schema`, `capabilities`, and the command itself.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Subcommand};
use parabiont::{Error, Name, Policy, Reason, SchemaKind, schema};
use serde_json::json;

use crate::Cli;
use crate::args::{load, one_of, parsed};
use crate::output::{Exit, Output};

/// Write a starter policy, or print a policy's digest
#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Write a commented policy to start from
    Init {
        /// Where to write it, never overwriting [default: standard output]
        file: Option<PathBuf>,
        /// Who may receive under it
        #[arg(long, value_parser = parsed::<Name>, default_value = "build-agent")]
        audience: Name,
        /// What the context is for
        #[arg(long, value_parser = parsed::<Name>, default_value = "release-work")]
        purpose: Name,
    },
    /// Check a policy and print its digest, which sender and receiver must share
    Digest {
        /// The policy, in YAML or JSON
        file: PathBuf,
    },
}

impl PolicyCommand {
    pub fn run(self, out: &Output) -> Exit {
        match self {
            Self::Init { file, audience, purpose } => {
                let policy = Policy::starter(audience, purpose);
                let Some(file) = file.filter(|file| *file != *"-") else {
                    return out.report(&json!({ "policy": policy }), || policy.lines().map(Into::into));
                };
                let written =
                    std::fs::File::create_new(&file).and_then(|mut new| new.write_all(policy.as_bytes()));
                written.map_err(|cause| Error::file(&file, cause))?;
                out.report(&json!({ "policy": policy }), || {
                    [format!("wrote {}; edit its topics to fit your context", file.display())]
                })
            }
            Self::Digest { file } => {
                let digest = load(&file, Policy::parse)?.digest();
                out.report(&json!({ "digest": digest }), || [digest.to_string()])
            }
        }
    }
}

/// Print the JSON Schema of a document
#[derive(Args)]
pub struct Schema {
    /// Which document
    #[arg(value_parser = one_of(SchemaKind::ALL, SchemaKind::as_str), default_value = "capsule")]
    kind: SchemaKind,
    /// Give the candidate's schema this policy's topics, kinds and limits, for a model's structured output
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

impl Schema {
    pub fn run(self, out: &Output) -> Exit {
        let schema = match (self.kind, &self.policy) {
            (kind, None) => schema(kind),
            (SchemaKind::Candidate, Some(policy)) => load(policy, Policy::parse)?.candidate_schema(),
            _ => return Err(Reason::ArgumentInvalid.because("--policy goes with `schema candidate`")),
        };
        out.raw(&format!("{schema:#}\n"))
    }
}

/// Say what this build records, keeps apart and leaves out
#[cfg(feature = "store")]
#[derive(Args)]
pub struct Capabilities;

#[cfg(feature = "store")]
impl Capabilities {
    pub fn run(self, out: &Output) -> Exit {
        let report = parabiont::capabilities();
        out.report(&report, || {
            let mut lines =
                vec![format!("parabiont {}, on {}", report.version, report.engines.join(" and "))];
            let mut section = |title: &str, entries: Vec<String>| {
                lines.extend(
                    [String::new(), title.into()]
                        .into_iter()
                        .chain(entries.iter().map(|entry| format!("  {entry}"))),
                );
            };
            section(
                "Records, and who reads them",
                report
                    .records
                    .iter()
                    .map(|record| format!("{:20}{}", record.kind, record.consumer))
                    .collect(),
            );
            section(
                "States that are never merged",
                report
                    .never_merged
                    .iter()
                    .map(|set| format!("{:20}{}", set.of, set.states.join(", ")))
                    .collect(),
            );
            section("Left out on purpose", report.left_out.iter().map(ToString::to_string).collect());
            lines
        })
    }
}

/// Print a shell's completion script
#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, out: &Output) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "parabiont", &mut script);
        out.raw(&String::from_utf8_lossy(&script))
    }
}

/// Write the man pages into a folder, for packagers
#[derive(Args)]
pub struct Manual {
    /// An existing folder
    dir: PathBuf,
}

impl Manual {
    pub fn run(self, _: &Output) -> Exit {
        clap_mangen::generate_to(Cli::command(), &self.dir)
            .map(|()| 0)
            .map_err(|cause| Reason::FileUnusable.because(cause.to_string()).about(self.dir.display()))
    }
}
