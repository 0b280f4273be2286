//! Where a store is and how to log in: what the parameters of a connection string mean.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tokio_postgres::Config;
use tokio_postgres::config::ChannelBinding;
use zeroize::Zeroizing;

use super::parameters::{self, invalid};
use crate::error::Result;

/// What a part of a URL cannot hold as it is.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'@').add(b'/').add(b'?').add(b'%');

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SslMode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// The authorities that may vouch for the server.
#[derive(Clone, PartialEq)]
pub(super) enum Roots {
    File(PathBuf),
    System,
}

#[derive(Clone)]
pub(super) struct Host {
    /// A name, an address, or the folder of a Unix socket.
    pub name: String,
    port: Option<u16>,
}

#[derive(Clone, Default)]
pub(crate) struct Address {
    /// The settings that the driver acts on by itself.
    pub(super) login: Config,
    pub(super) password: Option<Zeroizing<String>>,
    pub(super) passfile: Option<PathBuf>,
    pub(super) hosts: Vec<Host>,
    store: String,
    sslmode: Option<SslMode>,
    pub(super) sslrootcert: Option<Roots>,
    pub(super) sslcert: Option<PathBuf>,
    pub(super) sslkey: Option<PathBuf>,
    /// How long the server may stay silent.
    pub(super) timeout: Duration,
    /// The same while logging in, if it differs.
    pub(super) connect_timeout: Option<Duration>,
    /// Whether the user has said that a pooler on the way gives each client a session of its own.
    pub(super) pools_sessions: bool,
}

impl Address {
    /// Reads a URL or a string of keywords.
    pub fn parse(text: &str) -> Result<Self> {
        let mut address =
            Self { store: "default".into(), timeout: Duration::from_secs(10), ..Self::default() };
        address.login.application_name("parabiont");
        let (mut parameters, mut hosts, mut ports) = (parameters::split(text)?, "", "");
        // An empty password is none, and leaves room for another.
        parameters.retain(|(name, value)| name != "password" || !value.is_empty());
        for (at, (name, value)) in parameters.iter().enumerate() {
            // The other values are quoted in messages, the server's among them.
            if name != "password" && (value.contains("://") || value.to_lowercase().contains("password=")) {
                let name = parameters::quoted(&parameters, at);
                return Err(invalid(&format!("has a URL or a password inside {name}")));
            }
            match name.as_str() {
                "host" => hosts = value,
                "port" => ports = value,
                _ if address.set(name, value)? => {}
                _ => return Err(invalid(&format!("cannot have {}", parameters::quoted(&parameters, at)))),
            }
        }
        address.hosts = Host::list(hosts, ports)?;
        address.check().map(|()| address)
    }

    /// Takes a parameter, and says whether it is one that we know.
    fn set(&mut self, name: &str, value: &str) -> Result<bool> {
        let needs = |what: &str| invalid(&format!("needs {name} to be {what}"));
        let path = || std::path::absolute(value).map_err(|_| needs("a file"));
        match (name, value) {
            ("user" | "dbname" | "password", "") => {}
            ("user", _) => _ = self.login.user(value),
            ("dbname", _) => _ = self.login.dbname(value),
            ("password", _) => self.password = Some(value.to_owned().into()),
            ("passfile", _) => self.passfile = Some(path()?),
            ("application_name", _) => _ = self.login.application_name(value),
            ("options", _) => _ = self.login.options(value),
            ("store", _) => {
                let plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
                if !(1..=48).contains(&value.len()) || !value.bytes().all(plain) {
                    return Err(needs("1 to 48 of a-z, 0-9, - and _"));
                }
                self.store = value.into();
            }
            ("sslmode", "disable") => self.sslmode = Some(SslMode::Disable),
            ("sslmode", "prefer") => self.sslmode = Some(SslMode::Prefer),
            ("sslmode", "require") => self.sslmode = Some(SslMode::Require),
            ("sslmode", "verify-ca") => self.sslmode = Some(SslMode::VerifyCa),
            ("sslmode", "verify-full") => self.sslmode = Some(SslMode::VerifyFull),
            ("sslmode", _) => return Err(needs("disable, prefer, require, verify-ca or verify-full")),
            ("sslrootcert", "system") => self.sslrootcert = Some(Roots::System),
            ("sslrootcert", _) => self.sslrootcert = Some(Roots::File(path()?)),
            ("sslcert", _) => self.sslcert = Some(path()?),
            ("sslkey", _) => self.sslkey = Some(path()?),
            ("channel_binding", "disable") => _ = self.login.channel_binding(ChannelBinding::Disable),
            ("channel_binding", "prefer") => _ = self.login.channel_binding(ChannelBinding::Prefer),
            ("channel_binding", "require") => _ = self.login.channel_binding(ChannelBinding::Require),
            ("channel_binding", _) => return Err(needs("disable, prefer or require")),
            ("target_session_attrs", "any" | "primary" | "read-write") => {}
            ("target_session_attrs", _) => {
                return Err(needs("any, primary or read-write, since a standby may lack a revocation"));
            }
            ("gssencmode", "disable" | "prefer") => {}
            ("gssencmode", _) => return Err(needs("disable or prefer")),
            ("pool_mode", "session" | "transaction") => self.pools_sessions = value == "session",
            ("pool_mode", _) => return Err(needs("session or transaction")),
            ("timeout", _) => self.timeout = seconds(value).ok_or_else(|| needs("1 to 3600 seconds"))?,
            // To libpq this means no limit. Here `timeout` still applies.
            ("connect_timeout", "0") => {}
            ("connect_timeout", _) => {
                self.connect_timeout = Some(seconds(value).ok_or_else(|| needs("0 to 3600 seconds"))?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Fails on parameters that do not go together.
    fn check(&self) -> Result<()> {
        let fault = match (self.sslmode, &self.sslrootcert) {
            (Some(SslMode::VerifyCa), None) => {
                "needs sslrootcert for verify-ca, since anyone can get a public certificate"
            }
            (Some(mode), Some(Roots::System)) if mode != SslMode::VerifyFull => {
                "needs sslmode=verify-full with sslrootcert=system, since anyone can get a public certificate"
            }
            _ if self.sslcert.is_some() != self.sslkey.is_some() => {
                "needs both sslcert and sslkey, or neither"
            }
            _ if self.passfile.is_some() && self.login.get_user().is_none() => "needs a user with passfile",
            _ => return Ok(()),
        };
        Err(invalid(fault))
    }

    /// Whether it gives a password, or says where to find one.
    pub fn has_password(&self) -> bool {
        self.password.is_some() || self.passfile.is_some()
    }

    /// Unless the string says otherwise, only a connection that stays on this machine goes unchecked.
    pub(super) fn sslmode(&self, host: &Host) -> SslMode {
        let is_loopback =
            host.name == "localhost" || host.name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let implies_tls = self.sslrootcert.is_some()
            || self.sslcert.is_some()
            || self.login.get_channel_binding() == ChannelBinding::Require;
        match self.sslmode {
            _ if host.is_folder() => SslMode::Disable,
            Some(mode) => mode,
            None if is_loopback && !implies_tls => SslMode::Disable,
            None => SslMode::VerifyFull,
        }
    }

    /// The schema that holds the store. It is safe between double quotes, and within single ones.
    pub(super) fn schema(&self) -> String {
        format!("parabiont_{}", self.store)
    }
}

/// A URL without the password and the connection's settings.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.login.get_user().map(|user| format!("{}@", utf8_percent_encode(user, RESERVED)));
        let hosts = Vec::from_iter(self.hosts.iter().map(Host::in_url)).join(",");
        let database = utf8_percent_encode(self.login.get_dbname().unwrap_or_default(), RESERVED);
        write!(f, "postgres://{}{hosts}/{database}?store={}", user.unwrap_or_default(), self.store)
    }
}

impl Host {
    /// Pairs two lists that are written with commas. One port serves every host.
    fn list(names: &str, ports: &str) -> Result<Vec<Self>> {
        let (names, ports) = (Vec::from_iter(names.split(',')), Vec::from_iter(ports.split(',')));
        if ports.len() != 1 && ports.len() != names.len() {
            return Err(invalid("needs one port, or one for each host"));
        }
        names.iter().zip(ports.iter().cycle()).map(|(name, port)| Self::new(name, port)).collect()
    }

    fn new(name: &str, port: &str) -> Result<Self> {
        if name.is_empty() || name.contains('@') {
            return Err(invalid("needs a host: a name, an address, or the folder of a Unix socket"));
        }
        let port = (!port.is_empty()).then(|| port.parse()).transpose();
        let port = port.map_err(|_| invalid("has a port that is not a number up to 65535"))?;
        Ok(Self { name: name.into(), port })
    }

    pub fn port(&self) -> u16 {
        self.port.unwrap_or(5432)
    }

    pub fn is_folder(&self) -> bool {
        self.name.starts_with('/')
    }

    fn in_url(&self) -> String {
        let name = utf8_percent_encode(&self.name, RESERVED);
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        if self.name.contains(':') { format!("[{name}]{port}") } else { format!("{name}{port}") }
    }
}

fn seconds(value: &str) -> Option<Duration> {
    value.parse().ok().filter(|seconds| (1..=3600).contains(seconds)).map(Duration::from_secs)
}
