//! Printing, for people or as JSON. Nothing reaches a terminal without its invisible characters shown.

use std::io::{self, Write};

use parabiont::interface::{format_time, visible_json};
use parabiont::{Capsule, Error, Item, Progress, Reason, Result, visible};
use serde::Serialize;
use serde_json::json;

/// The exit code of a command that has printed its result, or the failure still to be printed.
pub type Exit = Result<u8>;

pub struct Output {
    json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints `value` under `--json`, and otherwise the lines.
    pub fn report<L: IntoIterator<Item = String>>(
        &self,
        value: &impl Serialize,
        lines: impl FnOnce() -> L,
    ) -> Exit {
        if self.json {
            return self.raw(&(safe_json(value)? + "\n"));
        }
        self.raw(&lines().into_iter().map(|line| format!("{}\n", visible(&line))).collect::<String>())
    }

    /// Prints text that is known to be safe as it is.
    pub fn raw(&self, text: &str) -> Exit {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Ok(()) => Ok(0),
            // The reader has had enough, as `head` does; this is the code that SIGPIPE would give.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(141),
            Err(cause) => Err(Reason::FileUnusable.because(format!("standard output: {cause}"))),
        }
    }

    /// A remark for people, on standard error.
    pub fn note(&self, line: &str) {
        if !self.json {
            let _ = writeln!(io::stderr(), "{}", visible(line));
        }
    }

    /// Prints a failure, and returns its exit code.
    pub fn fail(&self, error: &Error) -> u8 {
        match error
            .detail("problems")
            .and_then(|problems| problems.as_array())
            .filter(|problems| problems.len() > 1)
        {
            // The message has room for only the first few.
            Some(problems) => {
                let (start, _) = error.message().split_once(" problems: ").unwrap_or_default();
                self.note(&format!("{} ({}): {start} problems:", error.class(), error.reason()));
                problems
                    .iter()
                    .for_each(|problem| self.note(&format!("  {}", problem.as_str().unwrap_or_default())));
            }
            None => self.note(&error.to_string()),
        }
        let _ = self.report(error, Vec::new);
        error.class().code()
    }

    pub fn capsule(&self, capsule: &Capsule, state: Progress) -> Exit {
        let value = json!({ "verification_state": state, "issuer": capsule.issuer(), "capsule": capsule });
        self.report(&value, || {
            let header = [
                format!("{state}: bond {}", capsule.bond_id()),
                format!(
                    "from {} for {}, until {}",
                    capsule.issuer(),
                    capsule.purpose(),
                    format_time(capsule.expires_at())
                ),
            ];
            header.into_iter().chain(capsule.state().iter().flat_map(|item| item_lines(item, "")))
        })
    }
}

pub fn safe_json(value: &impl Serialize) -> Result<String> {
    let json =
        serde_json::to_string(value).map_err(|cause| Reason::ArgumentInvalid.because(cause.to_string()))?;
    Ok(visible_json(&json).into_owned())
}

/// An item with each line of its text quoted, so that none can pass for a line of ours.
pub fn item_lines(item: &Item, remark: &str) -> Vec<String> {
    let header = [String::new(), format!("[{}] {} on {}{remark}", item.id, item.kind, item.topic)];
    header.into_iter().chain(item.lines().map(|line| format!("| {line}"))).collect()
}

/// "1 item", "2 items".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or_default();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
