//! The operator's command line: arguments and printing only.

mod args;
mod asking;
mod check;
#[cfg(feature = "store")]
mod decisions;
mod deliver;
mod destination;
#[cfg(feature = "store")]
mod history;
#[cfg(feature = "store")]
mod maintain;
mod output;
#[cfg(feature = "store")]
mod paging;
#[cfg(feature = "store")]
mod receive;
mod reference;
#[cfg(feature = "store")]
mod relate;
mod review;
mod send;
#[cfg(feature = "store")]
mod store_args;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};
use parabiont::{Reason, visible};

use output::{Exit, Output};

const EXIT_CODES: &str = "\
A first run: keygen, policy init, candidate, review, pack; then verify, or accept, read and revoke.
A FILE of - is standard input or output.

Exit codes:
  1  refused: checked, and the answer is no
  2  invalid: your own argument, file or key is wrong
  3  absent: looked for, and not there
  4  unknown: it could not be checked, so access is denied";

/// Hand reviewed, signed context from one AI agent to another.
#[derive(Parser)]
#[command(name = "parabiont", version, after_help = EXIT_CODES)]
struct Cli {
    /// Print one JSON object, failures included
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// Declares the subcommands, each of which is a type with a `run`.
macro_rules! commands {
    ($($(#[cfg($feature:meta)])? $(#[command($($setting:tt)*)])? $name:ident($type:ty),)+) => {
        #[derive(Subcommand)]
        enum Command {
            $($(#[cfg($feature)])? $(#[command($($setting)*)])? $name($type),)+
        }

        impl Command {
            fn run(self, out: &Output) -> Exit {
                match self {
                    $($(#[cfg($feature)])? Self::$name(command) => command.run(out),)+
                }
            }
        }
    };
}

commands! {
    Keygen(send::Keygen),
    #[command(subcommand)] Policy(reference::PolicyCommand),
    Candidate(review::CandidateCommand),
    Review(review::ReviewCommand),
    Pack(send::Pack),
    Verify(check::Verify),
    Inspect(check::Inspect),
    #[cfg(feature = "store")] Accept(receive::Accept),
    #[cfg(feature = "store")] Read(receive::Read),
    #[cfg(feature = "store")] Revoke(maintain::Revoke),
    #[cfg(feature = "store")] List(maintain::List),

    #[cfg(feature = "store")] #[command(subcommand)] History(history::History),
    #[cfg(feature = "store")] #[command(subcommand)] Decision(decisions::DecisionCommand),
    Receipt(check::CheckReceipt),
    #[cfg(feature = "store")] Prune(maintain::Prune),
    #[cfg(feature = "store")] Backup(maintain::Backup),
    #[cfg(feature = "store")] Restore(maintain::Restore),
    #[cfg(feature = "store")] Move(maintain::Move),

    Parcel(send::Parcel),
    Renew(send::Renew),
    Notice(send::Notice),
    Publish(deliver::Publish),
    #[cfg(feature = "store")] Receive(receive::Receive),
    #[cfg(feature = "store")] Handoff(deliver::Handoff),
    #[cfg(feature = "store")] #[command(subcommand)] Question(decisions::QuestionCommand),
    #[command(subcommand)] Surface(deliver::SurfaceCommand),

    #[cfg(feature = "store")] #[command(subcommand)] Relationship(relate::RelationshipCommand),
    #[cfg(feature = "store")] #[command(subcommand)] Node(relate::NodeCommand),

    Schema(reference::Schema),
    #[cfg(feature = "store")] Capabilities(reference::Capabilities),
    Completions(reference::Completions),
    #[command(hide = true)] Manual(reference::Manual),
}

fn main() -> ExitCode {
    let (out, exit) = match Cli::try_parse() {
        Ok(Cli { json, command }) => {
            let out = Output::new(json);
            let exit = command.run(&out);
            (out, exit)
        }
        Err(usage) if !usage.use_stderr() => usage.exit(),
        Err(usage) => {
            let (out, text) =
                (Output::new(std::env::args_os().any(|argument| argument == "--json")), printable(usage));
            if !out.is_json() {
                text.lines().for_each(|line| out.note(line));
                return ExitCode::from(2);
            }
            let cause: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
            (out, Err(Reason::ArgumentInvalid.because(cause.join(" ").trim_start_matches("error: "))))
        }
    };
    ExitCode::from(exit.unwrap_or_else(|error| out.fail(&error)))
}

/// Clap quotes what was typed, which may hold line breaks, or be a store's URL with its password.
fn printable(mut usage: clap::Error) -> String {
    let quoted: Vec<_> = usage
        .context()
        .filter(|(_, value)| matches!(value, ContextValue::String(_)))
        .map(|(kind, value)| (kind, value.to_string()))
        .collect();
    for (kind, typed) in quoted {
        let shown = typed.split_once("://").map_or(typed.clone(), |(scheme, _)| format!("{scheme}://..."));
        usage.insert(kind, ContextValue::String(visible(&shown).into()));
    }
    usage.remove(ContextKind::Suggested);
    usage.to_string()
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
