//! `--home`: opening a home, and filling in from it what the protocol's commands were not given.

use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, Resettable, TypedValueParser};
use clap::{Arg, ArgAction, Args, Command};
use parabiont::interface::{HOME_KEY, HOME_POLICY};
use parabiont::{Home, Reason, Result};

use crate::store_args::with_password;

#[derive(Args)]
pub struct HomeArg {
    #[arg(from_global)]
    home: Option<PathBuf>,
}

impl HomeArg {
    pub fn open(&self) -> Result<Home> {
        let missing = || Reason::ArgumentInvalid.because("say which home, with --home DIR or PARABIONT_HOME");
        Home::open_with(self.home.as_deref().filter(|home| *home != "").ok_or_else(missing)?, with_password)
    }
}

/// Reads `--home`. It may be empty, since a variable that is set to nothing must not stop every command.
pub fn folder() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

/// The command, where a home stands in for each policy, key and store that it needs.
pub fn with_defaults_of(home: &Path, command: Command) -> Command {
    let name = command.get_name().to_owned();
    let fill = |arg: Arg| {
        let is_list = matches!(arg.get_action(), ArgAction::Append);
        let default = match arg.get_id().as_str() {
            "store" if arg.is_required_set() || name == "verify" => home.into(),
            "policy" | "public_key" if is_list => home.into(),
            "policy" if arg.is_required_set() => home.join(HOME_POLICY),
            "private_key" => home.join(HOME_KEY),
            _ => return arg,
        };
        arg.required(false).required_unless_present(Resettable::Reset).default_value(default.into_os_string())
    };
    command.mut_args(fill).mut_subcommands(|inner| with_defaults_of(home, inner))
}

/// Reads a length of time such as `8h`, `90m` or `2d`, as seconds.
pub fn seconds(text: &str) -> Result<u32, &'static str> {
    let in_seconds = (jiff::Unit::Second, jiff::SpanRelativeTo::days_are_24_hours());
    let seconds = text.parse::<jiff::Span>().and_then(|span| span.total(in_seconds)).ok();
    seconds
        .filter(|&seconds| seconds >= 1.0)
        .map(|seconds| seconds as u32)
        .ok_or("expected a length of time, such as 8h, 90m or 2d")
}
