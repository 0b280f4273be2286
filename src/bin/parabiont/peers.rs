//! Setting a home up: `init`, `trust`, `untrust` and `rotate`.

use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::{Home, InitOptions, Name, PeerStatus, Policy, PublicKey, Result, TrustOptions};
use serde_json::json;

use crate::args::{load, parsed, read};
use crate::home_args::HomeArg;
use crate::output::{Exit, Output};
use crate::share::report_shares;
use crate::store_args::with_password;

const REFERENCE: &str = "The Python reference";

/// Make a home for an agent
#[derive(Args)]
pub struct Init {
    /// A new or empty folder
    dir: PathBuf,
    /// What its card calls it [default: the folder's name]
    #[arg(long, value_parser = parsed::<Name>)]
    name: Option<Name>,
    /// Its store, such as a postgres:// URL that replicas share [default: in the home]
    #[arg(long, value_name = "LOCATION")]
    store: Option<PathBuf>,
    /// Where peers deliver: a folder that they can write to, or a URL [default: in the home]
    #[arg(long, value_name = "FOLDER_OR_URL")]
    address: Option<String>,
}

impl Init {
    pub fn run(self, out: &Output) -> Exit {
        let options = InitOptions { name: self.name, store: self.store, address: self.address };
        let home = Home::init_with(&self.dir, &options, with_password)?;
        let (card, fingerprint) = (self.dir.join("card.json"), home.key()?.public_key().fingerprint());
        out.report(
            &json!({ "name": home.name(), "card": card.to_string_lossy(), "fingerprint": fingerprint }),
            || {
                [
                    format!(
                        "{} is the home of {}; its peers trust {}",
                        self.dir.display(),
                        home.name(),
                        card.display()
                    ),
                    format!("fingerprint  {fingerprint}"),
                ]
            },
        )
    }
}

/// Make another home a peer, to share with it and take its shares
#[derive(Args)]
pub struct Trust {
    /// Its card.json
    #[arg(required_unless_present = "reference", conflicts_with = "reference")]
    card: Option<PathBuf>,
    /// It is a receiver that runs the Python reference, and so has no card
    #[arg(long, requires_all = ["name", "policy", "address"], help_heading = REFERENCE)]
    reference: bool,
    /// The policy that it runs with
    #[arg(long, value_name = "FILE", requires = "reference", conflicts_with = "card", help_heading = REFERENCE)]
    policy: Option<PathBuf>,
    /// Its key, if it also sends
    #[arg(long, value_name = "FILE", requires = "reference", conflicts_with = "card", help_heading = REFERENCE)]
    public_key: Option<PathBuf>,
    /// This peer is known, and has a new key
    #[arg(long)]
    rotate: bool,
    /// Where to deliver, if this machine reaches it by another way than its card says
    #[arg(long, value_name = "FOLDER_OR_URL")]
    address: Option<String>,
    /// What to call it [default: what its card does]
    #[arg(long, value_parser = parsed::<Name>)]
    name: Option<Name>,
    #[command(flatten)]
    home: HomeArg,
}

impl Trust {
    pub fn run(self, out: &Output) -> Exit {
        let home = self.home.open()?;
        let is_reference = self.reference;
        let peer = self.trust_at(&home)?;
        let PeerStatus { name, fingerprint, address, problem, .. } = &peer;
        out.report(&peer, || {
            let limit = "it cannot take a withdrawal or an update, and keeps each text until its lease ends";
            let advice =
                |problem| format!("nothing can be delivered there now, so it may need --address: {problem}");
            let lines = [
                Some(format!("{} trusts {name}", home.name())),
                fingerprint.map(|fingerprint| format!("fingerprint  {fingerprint}")),
                Some(format!("address      {address}")),
                problem.as_ref().map(advice),
                is_reference.then(|| limit.into()),
            ];
            lines.into_iter().flatten()
        })
    }

    fn trust_at(self, home: &Home) -> Result<PeerStatus> {
        let Self { card, policy, public_key, rotate, address, name, .. } = self;
        let options = TrustOptions { rotate, address, name };
        if let Some(policy) = policy {
            let key = public_key.map(|file| load(&file, PublicKey::parse)).transpose()?;
            return home.trust_reference(&load(&policy, Policy::parse)?, key.as_ref(), &options);
        }
        let card = card.unwrap_or_default();
        if card == Path::new("-") {
            home.trust_card(read(&card)?, &options)
        } else {
            home.trust(card, &options)
        }
    }
}

/// Erase what a peer has shared, and withdraw what was shared with it
#[derive(Args)]
pub struct Untrust {
    /// Its name
    peer: String,
    #[command(flatten)]
    home: HomeArg,
}

impl Untrust {
    pub fn run(self, out: &Output) -> Exit {
        let done = format!("{} is no longer trusted, and what it had shared is erased", self.peer);
        report_shares(out, self.home.open()?.untrust(&self.peer), |_| vec![done])
    }
}

/// Give a home a new key; its shares carry on
#[derive(Args)]
pub struct Rotate {
    #[command(flatten)]
    home: HomeArg,
}

impl Rotate {
    pub fn run(self, out: &Output) -> Exit {
        let home = self.home.open()?;
        let fingerprint = home.rotate_key()?;
        out.report(&json!({ "fingerprint": fingerprint }), || {
            let card = home.path().join("card.json");
            [
                format!(
                    "{} has a new key; at each peer, run `parabiont trust {} --rotate`",
                    home.name(),
                    card.display()
                ),
                format!("fingerprint  {fingerprint}"),
            ]
        })
    }
}
