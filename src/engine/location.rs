//! Where a store is, which decides its engine.

use std::path::{Path, PathBuf};

use super::contract::{Changes, Engine};
use super::sqlite;
use super::staging::StagingFolder;
use crate::error::{Error, Reason, Result};

#[cfg(feature = "postgres")]
use super::postgres;

#[derive(Clone)]
pub(crate) enum Location {
    File(PathBuf),
    #[cfg(feature = "postgres")]
    Postgres(Box<postgres::Address>),
}

impl Location {
    pub fn parse(location: &Path) -> Result<Self> {
        let text = location.to_string_lossy();
        if is_connection_string(&text) {
            #[cfg(feature = "postgres")]
            return Ok(Self::Postgres(postgres::Address::parse(&text)?.into()));
            #[cfg(not(feature = "postgres"))]
            return Err(Reason::NotBuilt.because(
                "this is a PostgreSQL connection string, and this build has no such engine; build it with \
                 `make FEATURES='default postgres'` or the cargo feature `postgres`, or put ./ before a file's name",
            ));
        }
        if may_hold_password(&text) {
            return Err(Reason::ArgumentInvalid
                .because("a store is the path of a file, or a URL that starts with postgres://"));
        }
        // A later change of working folder must not change which store this is.
        std::path::absolute(location).map(Self::File).map_err(|cause| Error::file(location, cause))
    }

    /// The location as histories and messages name it, which is never with a password.
    pub fn describe(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            #[cfg(feature = "postgres")]
            Self::Postgres(address) => address.to_string(),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => None,
        }
    }

    /// Fails as absent where there is no store.
    pub fn open(&self) -> Result<Box<dyn Engine>> {
        match self {
            Self::File(path) => Ok(Box::new(sqlite::Sqlite::open(path)?)),
            #[cfg(feature = "postgres")]
            Self::Postgres(address) => Ok(Box::new(postgres::Postgres::open(address)?)),
        }
    }

    /// Makes a store that holds `first`, whole or not at all. One that is there already stays.
    pub fn create(&self, first: Changes) -> Result<()> {
        match self {
            Self::File(path) => sqlite::create(path, &first),
            #[cfg(feature = "postgres")]
            Self::Postgres(address) => postgres::create(address, &first),
        }
    }

    /// A private folder in which to build this store's replacement.
    pub fn staging_folder(&self) -> Result<StagingFolder> {
        match self {
            Self::File(path) => sqlite::staging_beside(path),
            // The place is fixed, since the library reads no environment variable.
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => StagingFolder::within(Path::new("/tmp"))
                .map_err(|cause| Reason::StoreUnavailable.because(format!("/tmp: {cause}"))),
        }
    }

    /// `location` with `password` added, if it is on PostgreSQL and has none.
    #[cfg_attr(not(feature = "postgres"), expect(unused_variables))]
    pub fn with_password(location: PathBuf, password: &str) -> PathBuf {
        match Self::parse(&location) {
            #[cfg(feature = "postgres")]
            Ok(Self::Postgres(address)) if !address.has_password() => {
                postgres::with_password(&location.to_string_lossy(), password).into()
            }
            _ => location,
        }
    }
}

/// Whether this is one of libpq's forms: a URL, or `NAME=VALUE` where the name does not look like a path.
fn is_connection_string(text: &str) -> bool {
    let starts_with_keyword = text.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '.']));
    starts_with_keyword || text.starts_with("postgres://") || text.starts_with("postgresql://")
}

/// Whether this is a mistyped URL. Taken for a path, it would be quoted in messages.
fn may_hold_password(text: &str) -> bool {
    let has_login = text.split_once(':').is_some_and(|(_, rest)| rest.contains('@'));
    text.contains("://") || text.contains("password=") || (has_login && !text.starts_with(['/', '.']))
}
