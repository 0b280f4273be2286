//! What a home records of its peers, drafts and shares. None of it is item text.

use serde::{Deserialize, Serialize};

use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, Name};
use crate::keys::PublicKey;

/// Another home, as its card describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Peer {
    pub name: Name,
    /// A receiver that runs the Python reference has none.
    pub home_id: Option<BondId>,
    pub keys: Vec<PeerKey>,
    pub address: String,
    /// The policy to pack under, as canonical JSON.
    pub policy: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PeerKey {
    pub key: PublicKey,
    /// When its last lease ends, if another key has replaced it.
    pub until: Option<i64>,
}

/// A draft. Its items are kept beside the record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub name: Name,
    pub to: Vec<Name>,
    pub seconds: u32,
    /// The file that the notes came from.
    pub source: Option<String>,
    pub topic: Option<Name>,
    pub expires_at: i64,
}

/// One text of a share, for one peer. Its items, or its notices once it is withdrawn, are kept beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sent {
    pub name: Name,
    pub peer: Name,
    /// The first id of its line.
    pub line: BondId,
    pub revision: u32,
    pub items: usize,
    pub source: Option<String>,
    /// The topic that its notes were given, which an update keeps.
    pub topic: Option<Name>,
    /// Whether it was withdrawn because the policies no longer allowed any of it.
    pub is_disallowed: bool,
    /// How long an approval lasts, and when this one ends.
    pub seconds: u32,
    pub until: i64,
    pub terms: Terms,
}

/// What a text was chosen and signed under. When any of it changes, the text is issued again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub key: Digest,
    pub own_policy: Digest,
    pub peer_policy: Digest,
}

/// A line's latest lease, which is recorded before it is sent, and how sending it or its notice went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dispatch {
    pub bond_id: BondId,
    pub issued_at: i64,
    pub expires_at: i64,
    /// Each key that may have a live capsule of the line, and when its last lease ends.
    pub signers: Vec<(Digest, i64)>,
    pub delivered: Option<Delivered>,
    /// When the last lease that was delivered ends.
    pub peer_lease_end: Option<i64>,
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Delivered {
    pub at: i64,
    /// See [`Peer::destination`].
    pub to: Digest,
}

/// A received line whose lease ran out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lapse {
    pub sender: IssuerName,
    pub line: BondId,
    pub at: i64,
}

/// The first time that a consumer was given one text of a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub consumer: String,
    pub sender: IssuerName,
    pub line: BondId,
    pub revision: u32,
}

impl Peer {
    /// Changes when the peer does, or its address, so that what was delivered is sent again.
    pub fn destination(&self) -> Digest {
        let home_id = self.home_id.as_ref().map_or("", BondId::as_str);
        Digest::of(format!("{home_id}{}", self.address).as_bytes())
    }

    pub fn takes_notices(&self) -> bool {
        self.home_id.is_some()
    }

    pub fn keys_at(&self, now: i64) -> impl Iterator<Item = &PublicKey> {
        self.keys.iter().filter(move |it| it.until.is_none_or(|until| now < until)).map(|it| &it.key)
    }
}

impl Dispatch {
    /// When the last lease that any key has signed for the line ends.
    pub fn last_lease_end(&self) -> i64 {
        self.signers.iter().map(|&(_, end)| end).fold(self.expires_at, i64::max)
    }

    /// A third of the lease.
    pub fn interval(&self) -> i64 {
        ((self.expires_at - self.issued_at) / 3).max(1)
    }
}
