//! The sender's commands: `keygen`, `pack`, `parcel`, `renew` and `notice`.

use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::interface::format_time;
use parabiont::{
    BondId, Candidate, Error, Issuer, NoticeOptions, ObjectType, PackOptions, ParcelOptions, Policy,
    PrivateKey, RenewOptions, Result, Review, Sealed, Withheld, inspect,
};
use serde::Deserialize;
use serde_json::json;

use crate::args::{bond_id, load, private_key, read_object};
use crate::asking::withheld_line;
use crate::destination::{Destination, Document};
use crate::output::{Exit, Output, count};

/// Make a key pair: issuer.pem and issuer.pub.pem
#[derive(Args)]
pub struct Keygen {
    /// Where to write them; nothing is ever overwritten
    dir: PathBuf,
}

impl Keygen {
    pub fn run(self, out: &Output) -> Exit {
        let files = PrivateKey::generate()?.save(&self.dir)?;
        out.report(&files, || {
            [
                format!("private key  {}  (keep it secret)", files.private_key.display()),
                format!("public key   {}  (give it to receivers)", files.public_key.display()),
                format!("fingerprint  {}", files.fingerprint),
            ]
        })
    }
}

/// Filter a reviewed candidate, and sign what is left as an envelope
#[derive(Args)]
pub struct Pack {
    /// The items that the sender proposes
    #[arg(long, value_name = "FILE")]
    candidate: PathBuf,
    /// What `review` wrote for them
    #[arg(long, value_name = "FILE")]
    review: PathBuf,
    /// The policy, which the receiver must hold too
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// The key to sign with
    #[arg(long, value_name = "FILE", required_unless_present = "dry_run")]
    private_key: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// Use this id instead of a random one
    #[arg(long, value_name = "UUID", value_parser = bond_id)]
    bond_id: Option<BondId>,
    /// Replace the text of this envelope's or parcel's line
    #[arg(long, value_name = "FILE", conflicts_with = "bond_id")]
    updates: Option<PathBuf>,
    /// This issuer's earlier key signed that file; receivers must trust both keys under one name
    #[arg(long, requires = "updates")]
    rotation: bool,
    /// Issue it at this Unix time instead of now
    #[arg(long, value_name = "TIME")]
    now: Option<i64>,
    /// Fail if an approved item is withheld
    #[arg(long)]
    strict: bool,
    /// Say what would be withheld and why, and sign nothing
    #[arg(long)]
    dry_run: bool,
    /// Accepted as the Python reference's command does, and not needed
    #[arg(long = "opa", value_name = "PATH")]
    _opa: Option<PathBuf>,
}

impl Pack {
    pub fn run(self, out: &Output) -> Exit {
        let policy = load(&self.policy, Policy::parse)?;
        let (candidate, review) =
            (load(&self.candidate, Candidate::parse)?, load(&self.review, Review::parse)?);
        let explain = |error: &Error| {
            let withheld = error.detail("withheld").and_then(|list| Vec::<Withheld>::deserialize(list).ok());
            withheld.iter().flatten().for_each(|item| out.note(&withheld_line(item)));
        };
        let lines = |summary, withheld: &[Withheld]| {
            withheld.iter().map(withheld_line).chain([summary]).collect::<Vec<_>>()
        };

        let Some(key) = self.private_key.filter(|_| !self.dry_run) else {
            let selection = policy.select(&candidate, &review, self.strict).inspect_err(explain)?;
            let ids: Vec<_> = selection.items.iter().map(|item| item.id.as_str()).collect();
            let summary = format!("would pack {}: {}", count(ids.len(), "item"), ids.join(" "));
            return out.report(&json!({ "items": ids, "withheld": selection.withheld }), || {
                lines(summary, &selection.withheld)
            });
        };
        self.destination.check(
            Document::Signed(ObjectType::Envelope),
            &[&self.candidate, &self.review, &self.policy, &key],
        )?;
        let options = PackOptions {
            bond_id: self.bond_id,
            now: self.now,
            strict: self.strict,
            updates: earlier(self.updates.as_deref())?,
            rotation: self.rotation,
        };
        let packed = Issuer::new(&policy, &private_key(&key)?)
            .pack(&candidate, &review, &options)
            .inspect_err(explain)?;
        let items = count(candidate.items().len() - packed.withheld.len(), "item");
        let summary =
            format!("packed {items} as bond {}, until {}", packed.bond_id, format_time(packed.expires_at));
        let value = json!({ "bond_id": packed.bond_id, "expires_at": packed.expires_at, "withheld": packed.withheld });
        self.destination.deliver(out, "envelope", &packed.envelope, value, lines(summary, &packed.withheld))
    }
}

/// Reads an object that an option names, in whatever encoding it was saved.
fn earlier(path: Option<&Path>) -> Result<Option<String>> {
    path.map(|path| {
        inspect(read_object(path)?)
            .map_err(|error| error.about(path.display()))
            .map(|object| object.claimed.to_string())
    })
    .transpose()
}

#[derive(Args)]
struct Signing {
    /// The policy that the capsule was packed under
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// The issuer's key
    #[arg(long, value_name = "FILE")]
    private_key: PathBuf,
    #[command(flatten)]
    destination: Destination,
}

impl Signing {
    fn load(&self, writes: ObjectType) -> Result<(Policy, PrivateKey)> {
        self.destination.check(Document::Signed(writes), &[&self.policy, &self.private_key])?;
        Ok((load(&self.policy, Policy::parse)?, private_key(&self.private_key)?))
    }
}

#[derive(Args)]
struct Sealing {
    #[command(flatten)]
    signing: Signing,
    #[cfg(feature = "store")]
    #[command(flatten)]
    runtime: crate::relate::AsRuntime,
}

impl Sealing {
    fn run(&self, out: &Output, seal: impl Fn(Issuer) -> Result<Sealed>) -> Exit {
        let (policy, key) = self.signing.load(ObjectType::Parcel)?;
        #[cfg(feature = "store")]
        let issuer = self.runtime.issuer(out, &policy, &key)?;
        #[cfg(not(feature = "store"))]
        let issuer = Issuer::new(&policy, &key);

        let Sealed { parcel, bond_id, line, generation, expires_at, .. } = seal(issuer)?;
        let summary = format!(
            "sealed bond {bond_id} as generation {generation} of line {line}, until {}",
            format_time(expires_at)
        );
        let value =
            json!({ "bond_id": bond_id, "line": line, "generation": generation, "expires_at": expires_at });
        self.signing.destination.deliver(out, "parcel", &parcel, value, vec![summary])
    }
}

/// Seal a manifest around an envelope
#[derive(Args)]
pub struct Parcel {
    /// An envelope that this key packed
    envelope: PathBuf,
    #[command(flatten)]
    sealing: Sealing,
    /// The priority in its name [default: normal]
    #[arg(long)]
    priority: Option<String>,
    /// Name this envelope or parcel, which it was packed to update, as its parent
    #[arg(long, value_name = "FILE", conflicts_with = "fork_of")]
    renews: Option<PathBuf>,
    /// Make it a new line that goes on from this closed envelope or parcel
    #[arg(long, value_name = "FILE")]
    fork_of: Option<PathBuf>,
}

impl Parcel {
    pub fn run(self, out: &Output) -> Exit {
        let options = ParcelOptions {
            renews: earlier(self.renews.as_deref())?,
            fork_of: earlier(self.fork_of.as_deref())?,
            priority: self.priority,
        };
        let envelope = read_object(&self.envelope)?;
        self.sealing.run(out, |issuer| issuer.parcel(&envelope, &options))
    }
}

/// Put the same items on a new lease; this never undoes an update
#[derive(Args)]
pub struct Renew {
    /// Any envelope or parcel that has the line's present text
    previous: PathBuf,
    #[command(flatten)]
    sealing: Sealing,
    /// Issue it at this Unix time instead of now
    #[arg(long, value_name = "TIME")]
    now: Option<i64>,
}

impl Renew {
    pub fn run(self, out: &Output) -> Exit {
        let previous = read_object(&self.previous)?;
        self.sealing.run(out, |issuer| issuer.renew(&previous, &RenewOptions { now: self.now }))
    }
}

/// Sign a notice that revokes a whole line at every receiver that gets it
#[derive(Args)]
pub struct Notice {
    /// Any envelope or parcel of the line
    object: PathBuf,
    #[command(flatten)]
    signing: Signing,
    /// This issuer's earlier key signed it; receivers must trust both keys under one name
    #[arg(long)]
    rotation: bool,
    /// Issue it at this Unix time instead of now
    #[arg(long, value_name = "TIME")]
    now: Option<i64>,
}

impl Notice {
    pub fn run(self, out: &Output) -> Exit {
        let (policy, key) = self.signing.load(ObjectType::Notice)?;
        let (issuer, object) = (Issuer::new(&policy, &key), read_object(&self.object)?);
        let notice = issuer.notice_with(object, &NoticeOptions { now: self.now, rotation: self.rotation })?;
        self.signing.destination.deliver(
            out,
            "notice",
            &notice,
            json!({}),
            vec!["signed the notice; it takes effect where it is accepted".into()],
        )
    }
}
