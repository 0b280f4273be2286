//! The `postgres://` URL. No error here quotes it, since a typing slip can put the password anywhere.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use zeroize::Zeroizing;

use crate::error::{Error, Reason, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SslMode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone)]
pub(super) struct Host {
    /// A name, an address, or the folder of a Unix socket.
    pub name: String,
    pub port: u16,
}

#[derive(Clone)]
pub(in crate::store) struct Address {
    pub(super) user: String,
    pub(super) password: Option<Zeroizing<String>>,
    pub(super) hosts: Vec<Host>,
    pub(super) database: String,
    pub(super) store: String,
    sslmode: Option<SslMode>,
    pub(super) sslrootcert: Option<PathBuf>,
    /// How long the server may stay silent.
    pub(super) timeout: Duration,
    shown: String,
}

impl Address {
    /// Reads what follows the scheme's `://`.
    pub fn parse(url: &str) -> Result<Self> {
        let (login, rest) = url.split_once('@').ok_or_else(|| invalid("has no USER@"))?;
        if login.contains(['/', '?']) || rest.contains('@') {
            return Err(invalid("must write @ / ? in a name or password as %40 %2F %3F"));
        }
        let (user, password) =
            login.split_once(':').map_or((login, None), |(user, password)| (user, Some(password)));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = place.split_once('/').unwrap_or((place, ""));
        if user.is_empty() || database.is_empty() {
            return Err(invalid("must name a user and a database"));
        }
        let mut address = Self {
            user: decoded(user)?,
            password: password.map(decoded).transpose()?.map(Zeroizing::new),
            hosts: hosts.split(',').map(Host::parse).collect::<Result<_>>()?,
            database: decoded(database)?,
            store: "default".into(),
            sslmode: None,
            sslrootcert: None,
            timeout: Duration::from_secs(10),
            shown: String::new(),
        };
        let mut seen = Vec::new();
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            if seen.contains(&name) {
                return Err(invalid("repeats a parameter"));
            }
            seen.push(name);
            address.set(name, &decoded(value)?)?;
        }
        if address.sslmode == Some(SslMode::VerifyCa) && address.sslrootcert.is_none() {
            return Err(invalid(
                "needs sslrootcert for verify-ca, since anyone can get a public certificate",
            ));
        }
        address.shown = format!("postgres://{user}@{place}?store={}", address.store);
        Ok(address)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "store" => {
                let plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
                if !(1..=48).contains(&value.len()) || !value.bytes().all(plain) {
                    return Err(invalid("needs a store of 1 to 48 of a-z, 0-9, - and _"));
                }
                self.store = value.into();
            }
            "sslmode" => {
                self.sslmode = Some(match value {
                    "disable" => SslMode::Disable,
                    "prefer" => SslMode::Prefer,
                    "require" => SslMode::Require,
                    "verify-ca" => SslMode::VerifyCa,
                    "verify-full" => SslMode::VerifyFull,
                    _ => {
                        return Err(invalid(
                            "needs sslmode disable, prefer, require, verify-ca or verify-full",
                        ));
                    }
                });
            }
            "sslrootcert" => {
                let path = std::path::absolute(value).map_err(|_| invalid("needs a file for sslrootcert"))?;
                self.sslrootcert = Some(path);
            }
            "timeout" => match value.parse() {
                Ok(seconds @ 1..=3600) => self.timeout = Duration::from_secs(seconds),
                _ => return Err(invalid("needs a timeout of 1 to 3600 seconds")),
            },
            _ => return Err(invalid("takes only the parameters store, sslmode, sslrootcert and timeout")),
        }
        Ok(())
    }

    /// Unless the URL says otherwise, only a connection that stays on this machine goes unchecked.
    pub(super) fn sslmode(&self, host: &Host) -> SslMode {
        let is_loopback =
            host.name == "localhost" || host.name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        match self.sslmode {
            _ if host.is_folder() => SslMode::Disable,
            Some(mode) => mode,
            None if is_loopback && self.sslrootcert.is_none() => SslMode::Disable,
            None => SslMode::VerifyFull,
        }
    }

    /// The schema that holds the store. It is safe between double quotes.
    pub(super) fn schema(&self) -> String {
        format!("parabiont_{}", self.store)
    }
}

/// The URL without its password and connection settings.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

impl Host {
    fn parse(host: &str) -> Result<Self> {
        let (name, port) = match host.rsplit_once(':') {
            Some((name, port)) if !host.ends_with(']') => {
                (name, port.parse().map_err(|_| invalid("has a port that is not a number up to 65535"))?)
            }
            _ => (host, 5432),
        };
        match name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
            None if name.is_empty() || name.contains(':') => Err(invalid("has no valid host")),
            bracketed => Ok(Self { name: decoded(bracketed.unwrap_or(name))?, port }),
        }
    }

    pub fn is_folder(&self) -> bool {
        self.name.starts_with('/')
    }
}

fn decoded(text: &str) -> Result<String> {
    match percent_decode_str(text).decode_utf8() {
        Ok(text) if !text.contains('\0') => Ok(text.into()),
        _ => Err(invalid("has a percent escape that is not text")),
    }
}

fn invalid(fault: &str) -> Error {
    Reason::ArgumentInvalid.because(format!(
        "the store's URL {fault}; the form is postgres://USER:PASSWORD@HOST:PORT/DATABASE?store=NAME"
    ))
}
