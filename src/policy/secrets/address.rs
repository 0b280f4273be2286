//! What stands around an `@`: a URL's password, or a person's e-mail address.

use std::ops::Range;

use super::text::{head, is_in, leading, line_tail, range_in, trailing};
use super::value::{is_opaque, is_password_like, is_placeholder};

/// Endings of file names, systemd units and hosts that take no mail.
const NOT_MAIL_ENDINGS: &str = "png jpg jpeg gif svg webp avif ico pdf js mjs ts css json yaml yml toml txt html \
    conf lock patch tgz gz service socket timer target mount local localhost localdomain internal lan test \
    example invalid";
const EXAMPLE_DOMAINS: &str = "example yourdomain your-domain yourcompany mydomain domain";
const NOT_PERSONS: &str = "git hg noreply no-reply";
const REMOTE_COMMANDS: &str = "ssh scp sftp rsync mosh ssh-copy-id";

/// The password of `scheme://user:password@host`, or a token that stands in the user's place.
pub(super) fn url_passwords(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        if at < from {
            continue;
        }
        let start = at - trailing(&text[from..at], |c| !c.is_whitespace()).len();
        from = at + leading(&text[at..], |c| !c.is_whitespace()).len();
        // A data source may be written with no scheme, as `user:password@host` or `user/password@host`.
        let login = text[start..at].rsplit_once([':', '/']).filter(|(user, _)| user.ends_with(is_letter));
        let bare = login.map(|(_, password)| password).filter(|password| is_password_like(password));
        found.extend(bare.map(|password| range_in(text, password)));
        for authority in text[start..from].split("://").skip(1) {
            found.extend(url_password(authority).map(|password| range_in(text, password)));
        }
    }
    found
}

fn url_password(authority: &str) -> Option<&str> {
    let user = leading(authority, |c| !"/:[?#\"".contains(c));
    let Some(rest) = authority[user.len()..].strip_prefix(':').filter(|rest| rest.contains('@')) else {
        return user
            .split_once('@')
            .map(|(token, _)| token)
            .filter(|token| token.len() >= 16 && is_opaque(token));
    };
    // The password may have an `@` of its own, so the last one before the path ends it.
    let first = rest.find('@')?;
    let password = &rest[..first + leading(&rest[first..], |c| !"/\"',)".contains(c)).rfind('@')?];
    let after_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_digits.len() < password.len() && after_digits.starts_with(['/', '?', '"', ',']);
    (!is_port && !is_placeholder(head(password))).then_some(password)
}

pub(super) fn emails(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let user = trailing(&text[..at], |c| is_letter(c) || "._+-%".contains(c));
        let user = user.trim_start_matches(|c| !is_letter(c));
        let domain = leading(&text[at + 1..], |c| is_letter(c) || ".-".contains(c));
        let domain = domain.trim_end_matches(['.', '-']);
        let range = at - user.len()..at + 1 + domain.len();
        let is_person = !user.is_empty() && !is_in(NOT_PERSONS, user);
        if is_person && takes_mail(domain) && !is_login(&text[..range.start], &text[range.end..]) {
            found.push(range);
        }
    }
    found
}

/// Scripts that put no space between words are left out, so that an address does not swallow a sentence.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{e00}'
}

fn takes_mail(domain: &str) -> bool {
    let mut labels = domain.rsplit('.');
    let (ending, name) = (labels.next().unwrap_or_default(), labels.next().unwrap_or_default());
    ending.len() >= 2
        && ending.chars().all(char::is_alphabetic)
        && name.contains(char::is_alphanumeric)
        && !is_in(NOT_MAIL_ENDINGS, ending)
        && !is_in(EXAMPLE_DOMAINS, name)
}

/// Whether `user@host` is part of a URL, a git remote or a command that logs in.
fn is_login(before: &str, after: &str) -> bool {
    let line = line_tail(before);
    let is_in_url = trailing(line, |c| !c.is_whitespace() && !"/?(\"<".contains(c));
    let is_in_url = line[..line.len() - is_in_url.len()].ends_with("://");
    let is_remote =
        after.strip_prefix(':').is_some_and(|path| path.starts_with(|c| is_letter(c) || "/~".contains(c)));
    // Flags, their values and paths may stand between the command and the host. Two plain words in a row may not.
    let mut plain_words = 0;
    for word in line.rsplit([' ', '`']).filter(|word| !word.is_empty()) {
        if is_in(REMOTE_COMMANDS, word) {
            return plain_words == 0 || is_in_url || is_remote;
        }
        plain_words = if word.starts_with('-') { 0 } else { plain_words + 1 };
        if plain_words == 2 {
            break;
        }
    }
    is_in_url || is_remote
}
