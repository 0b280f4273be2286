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
mod home_args;
#[cfg(feature = "store")]
mod maintain;
mod output;
mod overview;
#[cfg(feature = "store")]
mod paging;
#[cfg(feature = "store")]
mod peers;
#[cfg(feature = "store")]
mod receive;
mod reference;
#[cfg(feature = "store")]
mod relate;
mod review;
mod send;
#[cfg(feature = "store")]
mod servers;
#[cfg(feature = "store")]
mod share;
#[cfg(feature = "store")]
mod status;
#[cfg(feature = "store")]
mod store_args;
#[cfg(feature = "store")]
mod sync;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use parabiont::{Reason, visible};

use output::{Exit, Output};

const EXIT_CODES: &str = "\
A first run: init two homes, have each trust the other's card, then share, context and withdraw.
A FILE of - is standard input or output.

Exit codes:
  1  refused: checked, and the answer is no
  2  invalid: your own argument, file or key is wrong
  3  absent: looked for, and not there
  4  unknown: it could not be checked, so access is denied";

/// Share reviewed notes between AI agents, keep them current, and take them back.
#[derive(Parser)]
#[command(name = "parabiont", version, after_help = EXIT_CODES)]
struct Cli {
    /// Print one JSON object, failures included
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// The agent's home, which also gives any command the policy, keys and store that it needs
    #[cfg(feature = "store")]
    #[arg(long, global = true, env = "PARABIONT_HOME", hide_env_values = true)]
    #[arg(value_name = "DIR", value_parser = home_args::folder(), display_order = 99)]
    home: Option<std::path::PathBuf>,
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
    #[cfg(feature = "store")] Init(peers::Init),
    #[cfg(feature = "store")] Trust(peers::Trust),
    #[cfg(feature = "store")] Share(share::Share),
    #[cfg(feature = "store")] Approve(share::Approve),
    #[cfg(feature = "store")] Context(status::Context),
    #[cfg(feature = "store")] Withdraw(share::Withdraw),
    #[cfg(feature = "store")] Sync(sync::SyncCommand),
    #[cfg(feature = "store")] Status(status::StatusCommand),
    #[cfg(feature = "store")] Untrust(peers::Untrust),
    #[cfg(feature = "store")] Rotate(peers::Rotate),
    #[cfg(feature = "store")] Serve(servers::Serve),
    #[cfg(feature = "store")] Send(servers::SendCommand),
    #[cfg(feature = "store")] Mcp(servers::Mcp),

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
    #[cfg(feature = "store")] Import(maintain::Import),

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
    let (out, exit) = match parse() {
        Ok(Ok(Cli { json, command, .. })) => {
            let out = Output::new(json);
            let exit = command.run(&out);
            (out, exit)
        }
        Ok(Err(error)) => (output_as_typed(), Err(error)),
        Err(usage) if !usage.use_stderr() => usage.exit(),
        Err(usage) => {
            let (out, text) = (output_as_typed(), printable(usage));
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

/// Reads the arguments. Where a command lacks a policy, a key or a store, a home may have it.
fn parse() -> Result<parabiont::Result<Cli>, clap::Error> {
    let command = overview::with_sections(Cli::command());
    let matches = command.try_get_matches();
    #[cfg(feature = "store")]
    if matches.as_ref().is_err_and(|usage| usage.kind() == clap::error::ErrorKind::MissingRequiredArgument)
        && let Ok(partial) = Cli::command().ignore_errors(true).try_get_matches()
        && let Some(home) = partial.get_one::<std::path::PathBuf>("home").filter(|home| *home != "")
    {
        let matches = home_args::with_defaults_of(home, Cli::command()).try_get_matches()?;
        let cli = Cli::from_arg_matches(&matches)?;
        return Ok(parabiont::interface::check_home(home).map(|()| cli));
    }
    Cli::from_arg_matches(&matches?).map(Ok)
}

/// The output for a failure that comes before the arguments have been read.
fn output_as_typed() -> Output {
    Output::new(std::env::args_os().any(|argument| argument == "--json"))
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
    Cli::command().debug_assert();
}
