//! Where handoffs have taken a line, so that its renewals and notices follow it.

use std::path::{Path, PathBuf};

use super::publish::{PublishOptions, place};
use crate::error::{Error, Reason, Result};
use crate::ledger::{Fact, Ledger, Route, Window};
use crate::objects::{Notification, ObjectType, SignedObject};
use crate::store::{Access, Store};

impl Store {
    /// `publish`, to every folder that has the object's line, if a handoff has moved it from `folder`.
    pub fn publish(
        &self,
        object: impl AsRef<[u8]>,
        folder: impl AsRef<Path>,
        options: &PublishOptions,
    ) -> Result<Vec<Notification>> {
        let (bytes, folder) = (object.as_ref(), folder.as_ref());
        let object = SignedObject::parse(bytes)?;
        let is_notice = object.object_type() == ObjectType::Notice;
        let route = match object.line() {
            Some(line) if is_notice => Some(
                self.write(Access::default(), |ledger| {
                    let route = Route { withdrawn: true, ..ledger.route(line)? };
                    ledger.raise(Fact::Routed(route.clone())).map(|()| route)
                })?
                .value,
            ),
            Some(line) => Some(self.read(Access::default(), |ledger| ledger.route(line))?),
            None => None,
        };

        // A first folder that has gone must not keep a notice from the second.
        let asked = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))
            .map_err(|cause| Error::file(folder, cause))?;
        let (holders, abandoned) = route.map(|route| (route.holders, route.abandoned)).unwrap_or_default();
        let was_left = abandoned.iter().any(|folder| asked == *folder);
        let mut folders: Vec<_> = holders
            .into_iter()
            .chain(abandoned.into_iter().filter(|_| is_notice))
            .map(PathBuf::from)
            .collect();
        if !was_left && !folders.contains(&asked) {
            folders.push(asked);
        }
        let options = PublishOptions { now: options.now.or(Some(self.now())), ..options.clone() };
        let placed: Vec<_> = folders.iter().map(|folder| place(&object, bytes, folder, &options)).collect();
        placed.into_iter().collect()
    }
}

pub(super) fn reroute(ledger: &mut Ledger<'_>, window: &Window, object: &SignedObject) -> Result<()> {
    let Some(line) = object.line().filter(|_| object.envelope().is_some()) else { return Ok(()) };
    let mut route = ledger.route(line)?;
    if route.withdrawn {
        return Err(Reason::Revoked
            .because(format!("a notice has been published for line {line}, so it is not handed off")));
    }
    for folders in [&mut route.holders, &mut route.abandoned] {
        folders.retain(|folder| *folder != window.from && *folder != window.to);
    }
    // The first folder may have taken an earlier capsule, which renewals must go on replacing.
    if object.starts_a_line() { &mut route.abandoned } else { &mut route.holders }.push(window.from.clone());
    route.holders.push(window.to.clone());
    ledger.raise(Fact::Routed(route))
}
