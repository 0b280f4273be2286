//! PEM, OpenSSH and PGP blocks.

use std::ops::Range;

use super::text::{head, leading, strip_folded};

const DASHES: &str = "-----";
/// The lines that may stand between a BEGIN line and the key.
const HEADERS: [&str; 5] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:"];

#[derive(Default)]
pub(super) struct Blocks {
    pub private: Vec<Range<usize>>,
    /// Certificates, public keys and signatures, whose base64 is no secret.
    pub public: Vec<Range<usize>>,
}

pub(super) fn blocks(text: &str) -> Blocks {
    let mut blocks = Blocks::default();
    for at in memchr::memchr2_iter(b'b', b'B', text.as_bytes()) {
        if !text[..at].ends_with(DASHES) {
            continue;
        }
        let Some(label) = strip_folded(&text[at..], "begin ") else { continue };
        let mut gap = label.char_indices().take(21).take_while(|&(_, c)| c != '\n');
        let (list, rest) = match gap.find_map(|(at, _)| strip_folded(&label[at..], "private key")) {
            Some(rest) => (&mut blocks.private, rest.strip_prefix(" BLOCK").unwrap_or(rest)),
            None => (&mut blocks.public, label.trim_start_matches(is_label_char)),
        };
        // Only a block of the same kind is skipped, so that a public block cannot hide a private one.
        if list.last().is_none_or(|last| last.end <= at) {
            let end = text.len() - after_body(rest.strip_prefix(DASHES).unwrap_or(rest)).len();
            list.push(at - DASHES.len()..end);
        }
    }
    blocks
}

fn is_label_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == ' '
}

/// What follows the END line, or else the last of the base64.
fn after_body(mut rest: &str) -> &str {
    let mut after_base64 = rest;
    // A key may be quoted, commented out or cut short. Many short words in a row are prose.
    let mut short_words = 0;
    while short_words < 4 {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"',>#.…".contains(c));
        let word = leading(rest, |c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        if let Some(label) = strip_folded(rest, "-----end ") {
            let rest = &label[leading(head(label), is_label_char).len()..];
            return rest.strip_prefix(DASHES).unwrap_or(rest);
        } else if let Some(escape) = rest.strip_prefix('\\') {
            rest = escape.strip_prefix(['n', 'r']).unwrap_or(escape);
        } else if HEADERS.iter().any(|header| rest.starts_with(header)) {
            let line = leading(head(rest), |c| c != '\n' && c != '\\');
            rest = &rest[line.find(DASHES).unwrap_or(line.len())..];
        } else if word.is_empty() {
            break;
        } else {
            rest = &rest[word.len()..];
            let is_last_line = short_words == 0 && word.contains(|c: char| !c.is_ascii_alphabetic());
            if word.len() >= 16 || is_last_line {
                (after_base64, short_words) = (rest, 0);
            } else {
                short_words += 1;
            }
        }
    }
    after_base64
}
