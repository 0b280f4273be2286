//! Words that look random, and the places in which such words are no secrets.

use std::ops::Range;

use super::text::{head, is_in, leading, line_tail, range_in, runs, trailing};
use super::token::long_runs;
use super::value::{is_hex, is_opaque, is_password_like, naturalness};

/// Words that mark the random word after them as public.
const PUBLIC_LABELS: &str = "sha sha1 sha256 sha384 sha512 md5 h1 blake3 hash digest checksum integrity \
    fingerprint public pub pubkey publickey pk publishable cert certificate base64 commit rev id uuid etag nonce";
/// How SSH and age public keys, IPFS hashes and PNG images begin.
const PUBLIC_STARTS: [&str; 8] =
    ["AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "AAAAGnNr", "AAAAInNr", "age1", "bafy", "iVBORw0"];

/// `public` lists, in order, the blocks in which random words are expected.
pub(super) fn long_words(text: &str, public: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in long_runs(text) {
        let word = run.trim_end_matches('.');
        let Range { start, end } = range_in(text, word);
        if !is_within(public, start) && !is_path(word) && is_random(word) && !is_public(&text[..start], word)
        {
            // Some tokens have a checksum after their padding.
            let padding = leading(head(&text[end..]), |c| c == '=' || c.is_ascii_alphanumeric()).len();
            let escape = usize::from(text[..start].ends_with('\\') && word.starts_with('n'));
            found.push(start + escape..end + padding);
        }
    }
    found
}

/// Words that look like generated passwords, even with no name beside them.
pub(super) fn lone_passwords(text: &str, public: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_symbol = |byte: u8| matches!(byte, b'!' | b'#' | b'%' | b'*' | b'^' | b'$' | b'&' | b'@');
    let mut found = Vec::new();
    for run in runs(text, 9, |byte| byte.is_ascii_alphanumeric() || is_symbol(byte)) {
        // Asterisks around a word are Markdown.
        let word = run.trim_matches('*');
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let has_symbol = word.bytes().skip(1).any(is_symbol);
        if !has_digit && !has_symbol || word.len() > 32 || word.starts_with('@') || !is_password_like(word) {
            continue;
        }
        let range = range_in(text, word);
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let is_part = before.ends_with("::")
            || before.ends_with(['/', '_', '-', '.', '+', '\\'])
            || after.starts_with(['/', '_', '-', '+', '(']);
        let (pairs, natural) = naturalness(word);
        let is_generated = pairs >= 8 && natural < if has_symbol { 50 } else { 40 } && word.len() >= 12;
        let is_decorated = has_digit && word.ends_with(['!', '#', '$', '%']);
        if (is_generated || is_decorated)
            && !is_part
            && !is_within(public, range.start)
            && !is_public(before, word)
        {
            found.push(range);
        }
    }
    found
}

fn is_within(blocks: &[Range<usize>], at: usize) -> bool {
    blocks.get(blocks.partition_point(|block| block.end <= at)).is_some_and(|block| block.contains(&at))
}

fn is_random(word: &str) -> bool {
    let parts = || word.split(|c: char| !c.is_ascii_alphanumeric());
    // Hex alone is a hash. After a short tag, as in `acme_live_`, it is a token.
    let hex = trailing(word, |c| c.is_ascii_hexdigit());
    let tag = &word[..word.len() - hex.len()];
    if hex.len() >= 32 && (3..=16).contains(&tag.len()) && !tag.contains(['/', '.']) {
        return (tag.ends_with('_') || tag.ends_with("key-")) && is_opaque(hex);
    }
    let (mut pairs, mut natural) = (0, 0);
    let is_number = |part: &str| is_hex(part.trim_start_matches("0x").trim_start_matches('g'));
    for part in parts().filter(|part| part.len() >= 6 && !is_number(part)) {
        let score = naturalness(part);
        if part.len() >= 24 && score.0 >= 18 && score.1 < 45 {
            return true;
        }
        pairs += score.0;
        natural += score.0 * score.1;
    }
    pairs >= 16 && natural < 45 * pairs && parts().any(|part| part.len() >= 12 && !is_number(part))
}

/// Whether a word is a file's path or name, or a URL less its scheme.
fn is_path(word: &str) -> bool {
    let is_plain = |part: &str| !part.contains(|c: char| c.is_ascii_uppercase() || c == '+');
    let folder = word.trim_start_matches(['/', '.', '~']).split_once('/').map(|(folder, _)| folder);
    let extension = word.rsplit_once('.').map(|(_, extension)| extension);
    word.starts_with("//")
        || folder.is_some_and(|folder| folder == "Users" || folder.len() >= 3 && is_plain(folder))
        || extension.is_some_and(|extension| extension.len() <= 5 && is_plain(extension))
}

/// Whether a random word is a hash, a public key, or an id in a URL.
fn is_public(before: &str, word: &str) -> bool {
    let line = line_tail(before);
    let attached = trailing(line, |c| !c.is_whitespace() && !matches!(c, '"' | '\'' | '<' | '>'));
    let labels = line.rsplit(|c: char| !c.is_ascii_alphanumeric()).filter(|label| !label.is_empty());
    let mut labels = labels.filter(|label| !is_in("key is", label));
    let is_label =
        |label: &str| is_in(PUBLIC_LABELS, label) || label.ends_with("Id") || label.ends_with("Hash");
    let is_long_parameter = attached.ends_with('=') && word.len() >= 48;
    attached.contains("://") && !is_long_parameter
        || PUBLIC_STARTS.iter().any(|start| word.starts_with(start))
        || word.split_once(['-', '_']).is_some_and(|(tag, _)| is_in(PUBLIC_LABELS, tag))
        || labels.next().is_some_and(is_label)
}
