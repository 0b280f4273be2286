//! Where a store is, which decides its engine.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::engine::{Changes, Engine};
use super::sqlite;
use crate::error::{Error, Reason, Result};

#[derive(Clone)]
pub(super) enum Location {
    File(PathBuf),
}

impl Location {
    pub fn parse(location: &Path) -> Result<Self> {
        let url = location
            .to_str()
            .filter(|text| ["postgres://", "postgresql://"].iter().any(|scheme| text.starts_with(scheme)));
        match url {
            Some(_) => Err(Reason::NotBuilt
                .because("this build has no PostgreSQL engine; build it with the cargo feature `postgres`")),
            // A later change of working folder must not change which store this is.
            None => {
                std::path::absolute(location).map(Self::File).map_err(|cause| Error::file(location, cause))
            }
        }
    }

    /// The location as histories and messages name it, which is never with a password.
    pub fn describe(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
        }
    }

    /// Fails as absent where there is no store.
    pub fn open(&self) -> Result<Box<dyn Engine>> {
        match self {
            Self::File(path) => Ok(Box::new(sqlite::Sqlite::open(path)?)),
        }
    }

    /// Makes a store that holds `first`, whole or not at all. One that is there already stays.
    pub fn create(&self, first: Changes) -> Result<()> {
        match self {
            Self::File(path) => sqlite::create(path, &first),
        }
    }

    /// A private folder in which to build this store's replacement.
    pub fn workshop(&self) -> Result<TempDir> {
        match self {
            Self::File(path) => sqlite::workshop(path),
        }
    }
}
