//! Splits libpq's two forms of a connection string into named values.
//!
//! The driver's own parser cannot do this: it fails on `sslrootcert`, `sslcert`, `passfile` and `verify-full`.
//! No error here quotes the string, since a typing slip can put the password anywhere.

use std::iter::Peekable;
use std::str::Chars;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use zeroize::Zeroizing;

use crate::error::{Error, Reason, Result};

pub(super) type Parameter = (String, Zeroizing<String>);

/// The parameters in the order in which they were written.
pub(super) fn split(text: &str) -> Result<Vec<Parameter>> {
    let parameters = after_scheme(text).map_or_else(|| split_keywords(text), split_url)?;
    for (at, (name, value)) in parameters.iter().enumerate() {
        if value.contains('\0') {
            return Err(invalid("holds a zero byte"));
        }
        if parameters[..at].iter().any(|(earlier, _)| earlier == name) {
            return Err(invalid(&format!("repeats {}", quoted(&parameters, at))));
        }
    }
    Ok(parameters)
}

/// The same string with a password added, in its own form.
pub(in crate::engine) fn with_password(text: &str, password: &str) -> String {
    if after_scheme(text).is_some() {
        let separator = if text.contains('?') { '&' } else { '?' };
        format!("{text}{separator}password={}", utf8_percent_encode(password, NON_ALPHANUMERIC))
    } else {
        format!("password='{}' {text}", password.replace('\\', r"\\").replace('\'', r"\'"))
    }
}

/// A parameter's name for a message, unless it could be the rest of a badly quoted password.
pub(super) fn quoted(parameters: &[Parameter], at: usize) -> String {
    let name = &parameters[at].0;
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    match at.checked_sub(1).map(|before| parameters[before].0.as_str()) {
        Some("password") => "the parameter that follows the password".into(),
        _ if is_word => format!("the parameter `{name}`"),
        _ => "a parameter whose name is not a word".into(),
    }
}

fn after_scheme(text: &str) -> Option<&str> {
    text.strip_prefix("postgres://").or_else(|| text.strip_prefix("postgresql://"))
}

fn split_url(url: &str) -> Result<Vec<Parameter>> {
    let (login, rest) = url.split_once('@').unwrap_or(("", url));
    if login.contains(['/', '?']) || rest.contains('@') {
        return Err(invalid("must write @ / ? in a name or password as %40 %2F %3F"));
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(split_server).unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));

    // The password does not come last, so that the first parameter of the query can be named.
    let mut parts = vec![("password", password), ("user", user), ("host", &hosts), ("dbname", database)];
    if ports.bytes().any(|byte| byte != b',') {
        parts.push(("port", &ports));
    }
    parts.retain(|(_, value)| !value.is_empty());
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        parts.push(pair.split_once('=').ok_or_else(|| invalid("has a parameter without ="))?);
    }
    parts.into_iter().map(|(name, value)| Ok((decoded(name)?, decoded(value)?.into()))).collect()
}

/// Splits `HOST[:PORT]`, where an IPv6 address stands in brackets.
fn split_server(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.strip_prefix(':').unwrap_or(port)),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

fn decoded(text: &str) -> Result<String> {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded.map(Into::into).map_err(|_| invalid("has a percent escape that is not text"))
}

fn split_keywords(text: &str) -> Result<Vec<Parameter>> {
    let (mut rest, mut parameters) = (text.trim_start().chars().peekable(), Vec::new());
    while rest.peek().is_some() {
        let name = std::iter::from_fn(|| rest.next_if(|&c| c != '=' && !c.is_whitespace())).collect();
        skip_spaces(&mut rest);
        if rest.next() != Some('=') {
            return Err(invalid("has a word without =; put a value that holds a space in single quotes"));
        }
        skip_spaces(&mut rest);
        parameters.push((name, keyword_value(&mut rest)?));
        skip_spaces(&mut rest);
    }
    Ok(parameters)
}

fn keyword_value(rest: &mut Peekable<Chars<'_>>) -> Result<Zeroizing<String>> {
    let is_quoted = rest.next_if_eq(&'\'').is_some();
    let mut value = Zeroizing::new(String::new());
    loop {
        match rest.next() {
            None if is_quoted => return Err(invalid("has a quote that is never closed")),
            None => return Ok(value),
            Some('\'') if is_quoted => return Ok(value),
            Some(c) if c.is_whitespace() && !is_quoted => return Ok(value),
            Some('\\') => value.extend(rest.next()),
            Some(c) => value.push(c),
        }
    }
}

fn skip_spaces(rest: &mut Peekable<Chars<'_>>) {
    while rest.next_if(|c| c.is_whitespace()).is_some() {}
}

pub(super) fn invalid(fault: &str) -> Error {
    Reason::ArgumentInvalid.because(format!(
        "the store's connection string {fault}; write postgres://USER:PASSWORD@HOST:PORT/DATABASE?store=NAME \
         or 'host=HOST dbname=DATABASE user=USER store=NAME', or put ./ before a file's name"
    ))
}
