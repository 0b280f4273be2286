//! `--after` and `--limit`: printing a list, whole or one page of it.

use clap::Args;
use parabiont::{Page, Result, visible};
use serde::Serialize;
use serde_json::json;

use crate::output::{Exit, Output, safe_json};

/// How many entries are fetched at a time when all are wanted.
const PAGE: usize = 1000;

#[derive(Args, Default)]
pub struct Paging {
    /// Go on from where an earlier page ended
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
    /// Print one page of this many, instead of all
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Paging {
    /// Prints a list as its pages arrive, so that memory stays flat. `page` gets the cursor.
    pub fn print<T: Serialize>(
        &self,
        out: &Output,
        mut page: impl FnMut(Option<String>, Option<usize>) -> Result<Page<T>>,
        line: impl Fn(&T) -> String,
    ) -> Exit {
        let Page { mut items, mut next, .. } = page(self.after.clone(), self.limit.or(Some(PAGE)))?;
        let (mut text, mut count, mut failure) =
            (String::from(if out.is_json() { "{\"items\":[" } else { "" }), 0, None);
        loop {
            for item in &items {
                match out.is_json() {
                    true => text.extend([if count > 0 { "," } else { "" }, &safe_json(item)?]),
                    false => text.extend([&visible(&line(item)), "\n"]),
                }
                count += 1;
            }
            out.raw(&std::mem::take(&mut text))?;
            if self.limit.is_some() || next.is_none() {
                break;
            }
            match page(next.clone(), Some(PAGE)) {
                Ok(following) => (items, next) = (following.items, following.next),
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            }
        }
        match (&failure, &next) {
            (Some(error), _) => out.note(&error.to_string()),
            (None, Some(next)) => out.note(&format!("more follow: --after {next}")),
            (None, None) if count == 0 => out.note("none"),
            (None, None) => {}
        }
        if out.is_json() {
            // A failure part-way still leaves one object: the items so far, and the failure's fields.
            let rest = failure.as_ref().map_or_else(|| safe_json(&json!({ "next": next })), safe_json)?;
            out.raw(&format!("],{}\n", &rest[1..]))?;
        }
        Ok(failure.map_or(0, |error| error.class().code()))
    }
}
