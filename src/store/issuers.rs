//! Which issuer a key belongs to, and whether the key is still good.

use super::fact::Fact;
use super::ledger::Ledger;
use super::subject::Subject;
use crate::canonical::Digest;
use crate::context::IssuerName;
use crate::error::{Reason, Result};

impl Ledger<'_> {
    /// The name that the store knows a key by, or else its fingerprint.
    pub fn issuer_of(&mut self, key: &Digest) -> Result<IssuerName> {
        Ok(self.name_of(key)?.unwrap_or_else(|| (*key).into()))
    }

    /// What an issuer is called now: one known by a fingerprint may since have been named.
    pub(super) fn present_name(&mut self, issuer: &IssuerName) -> Result<IssuerName> {
        issuer.as_str().parse().map_or(Ok(*issuer), |key| self.issuer_of(&key))
    }

    fn name_of(&mut self, key: &Digest) -> Result<Option<IssuerName>> {
        Ok(match self.fact(Subject::key(key))? {
            Some(Fact::KeyBound { issuer, .. } | Fact::KeyRevoked { issuer, .. }) => issuer,
            _ => None,
        })
    }

    /// Whether a key is this issuer's. Every key passes where no issuer is asked for.
    pub(super) fn key_is_of(&mut self, issuer: Option<&IssuerName>, key: &Digest) -> Result<bool> {
        issuer.map_or(Ok(true), |issuer| Ok(self.issuer_of(key)? == *issuer))
    }

    pub fn check_key(&mut self, key: &Digest) -> Result<()> {
        match self.fact(Subject::key(key))? {
            Some(Fact::KeyRevoked { .. }) => Err(Reason::IssuerRevoked
                .because(format!("the key {key} was revoked here, for good; the sender needs a new one"))),
            _ => Ok(()),
        }
    }

    /// Binds a key to its issuer at first use, and returns that issuer.
    pub fn bind(&mut self, key: &Digest, name: Option<IssuerName>) -> Result<IssuerName> {
        if self.record(Subject::key(key))?.is_none() {
            self.append(Fact::KeyBound { key: *key, issuer: name })?;
        }
        name.iter().try_for_each(|name| self.name(key, name))?;
        self.issuer_of(key)
    }

    /// Names a key that the store has met. An unnamed key can be named once, and keeps its past.
    pub fn name(&mut self, key: &Digest, name: &IssuerName) -> Result<()> {
        let Some(mut fact) = self.fact(Subject::key(key))? else { return Ok(()) };
        if let Fact::KeyBound { issuer, .. } | Fact::KeyRevoked { issuer, .. } = &mut fact
            && let Some(known) = issuer.replace(*name)
        {
            let conflict = || format!("the store knows the key {key} as {known}, not {name}; keep that name");
            return if known == *name { Ok(()) } else { Err(Reason::IssuerConflict.because(conflict())) };
        }
        self.append(fact)?;
        self.refile(key)
    }

    /// Files again, under a key's new name, all that was filed under its fingerprint.
    fn refile(&mut self, key: &Digest) -> Result<()> {
        for folder in ["descent", "line", "fork", "parcels"] {
            for subject in self.subjects_in(folder, "", i32::MAX as usize)? {
                if subject.ends_with(key.as_str())
                    && let Some(fact) = self.fact(subject)?
                {
                    self.raise(fact)?;
                }
            }
        }
        Ok(())
    }

    /// Revokes a key, and says whether the store had met it.
    pub(super) fn revoke_key(&mut self, key: &Digest) -> Result<bool> {
        let seen = match self.fact(Subject::key(key))? {
            Some(Fact::KeyRevoked { seen, .. }) => seen,
            known => {
                let (issuer, seen) = (self.name_of(key)?, known.is_some());
                self.append(Fact::KeyRevoked { key: *key, issuer, seen, unilateral: true }).map(|_| seen)?
            }
        };
        for record in self.records_in("question")? {
            if matches!(&record.fact, Fact::Questioned(doubt) if doubt.key == *key) {
                self.erase(&record);
                self.changes.scrub = true;
            }
        }
        Ok(seen)
    }
}
