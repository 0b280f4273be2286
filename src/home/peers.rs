//! Trusting another home's card, and ceasing to.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::card::{self, Card};
use super::folder::{CARD, address_of, is_url};
use super::handle::{Home, keys_of};
use super::lines::close;
use super::names::peer_among;
use super::outbox::check_peer_inbox;
use super::shares::ShareStatus;
use crate::canonical::{Digest, read};
use crate::context::Name;
use crate::delivery::check_writable;
use crate::error::{Reason, Result};
use crate::keys::PublicKey;
use crate::ledger::{Fact, Ledger, Peer, PeerKey};
use crate::store::Access;

/// Options of [`Home::trust`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrustOptions {
    /// This peer is known, and has a new key.
    pub rotate: bool,
    /// Where to deliver, if this machine reaches the peer by another folder or URL than its card says.
    #[schemars(extend("format" = "path"))]
    pub address: Option<String>,
    /// What to call the peer, if not what its card does.
    pub name: Option<Name>,
}

/// A trusted peer.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PeerStatus {
    /// What this home calls it.
    pub name: Name,
    /// That of its key, to compare with what its owner sees. A reference receiver that never sends has none.
    pub fingerprint: Option<Digest>,
    /// Where shares are delivered.
    pub address: String,
    /// Why nothing can be written there now.
    pub problem: Option<String>,
}

impl PeerStatus {
    pub(super) fn of(peer: &Peer) -> Self {
        let reach = || check_peer_inbox(peer).and_then(|()| check_writable(peer.address.as_ref()));
        Self {
            name: peer.name,
            fingerprint: peer.keys.first().filter(|it| it.until.is_none()).map(|it| it.key.fingerprint()),
            address: peer.address.clone(),
            problem: (!is_url(&peer.address)).then(reach).and_then(Result::err).map(|it| it.message().into()),
        }
    }
}

impl Home {
    /// Makes a peer of the home whose `card.json` this is: its shares are taken, and it can be shared with.
    ///
    /// Trusting a card again brings in its new policy. What the peer had sent before is taken now, and what
    /// waits for it is delivered.
    pub fn trust(&self, card_file: impl AsRef<Path>, options: &TrustOptions) -> Result<PeerStatus> {
        let file = card_file.as_ref();
        let file = if file.is_dir() { &file.join(CARD) } else { file };
        self.trust_parsed(read::load(file, card::MAX_BYTES, |card| peer_of(&card, options))?, options)
    }

    /// [`Self::trust`], given what is in the file.
    pub fn trust_card(&self, card: impl AsRef<[u8]>, options: &TrustOptions) -> Result<PeerStatus> {
        self.trust_parsed(peer_of(card.as_ref(), options)?, options)
    }

    pub(super) fn trust_parsed(&self, mut peer: Peer, options: &TrustOptions) -> Result<PeerStatus> {
        if peer.home_id == Some(self.folder.settings.id) {
            return Err(
                Reason::ArgumentInvalid.because("this is this home's own card; give the other home's")
            );
        }
        if let Some(address) = &options.address {
            peer.address = address_of(address)?;
        }
        // What an old key has signed is taken while that key is still trusted.
        self.take_inbox(&*self.current()?)?;
        let record = |ledger: &mut Ledger<'_>| {
            let mut peers = ledger.peers()?;
            for PeerKey { key, .. } in &peer.keys {
                check_new_key(ledger, key, peer.name)?;
            }
            if let Some(known) = peers.extract_if(.., |known| known.name == peer.name).next() {
                let old_keys = replaced_keys(ledger, &known, &peer, options.rotate)?;
                if known.home_id == peer.home_id {
                    peer.keys.extend(old_keys);
                } else {
                    // A home that was made anew could never withdraw what the old one had shared.
                    erase_held_from(ledger, peer.name)?;
                }
            }
            // The reference has one policy, for what it sends too.
            if peer.home_id.is_none() && !peer.keys.is_empty() {
                let (digest, policy) = (Digest::of(peer.policy.as_bytes()), peer.policy.clone());
                ledger.raise(Fact::PolicyNamed { digest, policy })?;
            }
            // A peer that no receiver could be made with would stop every later call.
            peers.push(peer.clone());
            self.receiver_of(&ledger.named_policies()?, &keys_of(&peers, ledger.now))?;
            ledger.raise(Fact::Trusted(peer.clone()))
        };
        self.store.write(Access::default(), record)?;
        self.take_inbox(&*self.current()?)?;
        // A withdrawal may have been waiting for this address.
        self.renew_all()?;
        self.deliver()?;
        Ok(PeerStatus::of(&peer))
    }

    /// Erases what a peer has shared here, takes no more from it, and withdraws what was shared with it.
    ///
    /// As with [`Self::withdraw`], it is unknown until those withdrawals have been delivered.
    pub fn untrust(&self, peer: &str) -> Result<Vec<ShareStatus>> {
        let record = |ledger: &mut Ledger<'_>| {
            let peers = ledger.peers()?;
            let name = peer_among(peer, &peers.iter().map(|it| it.name).collect::<Vec<_>>())?;
            let peer = peers.into_iter().find(|it| it.name == name).expect("it is among them");
            erase_held_from(ledger, name)?;
            for (draft, _) in ledger.drafts()?.into_iter().filter(|(draft, _)| draft.to.contains(&name)) {
                ledger.end_draft(draft.name)?;
            }
            let lines: Vec<_> = ledger.open_lines()?.into_iter().filter(|it| it.sent.peer == name).collect();
            let keys = self.signing_keys(ledger)?;
            lines.iter().try_for_each(|line| close(ledger, line, &keys))?;
            ledger.append(Fact::Untrusted(peer.clone()))?;
            Ok((peer, ledger.named_policies()?, lines.into_iter().map(|line| line.sent).collect::<Vec<_>>()))
        };
        let (peer, policies, lines) = self.store.write(Access::default(), record)?.value;
        let discarded = self
            .receiver_of(&policies, &keys_of(&[peer], i64::MIN))
            .and_then(|theirs| theirs.discard_capsules(&self.folder.inbox()));
        let withdrawn = self.send_now(&lines);
        discarded.and(withdrawn)
    }
}

fn erase_held_from(ledger: &mut Ledger<'_>, peer: Name) -> Result<()> {
    ledger.changes.scrub = true;
    for held in ledger.held_lines()? {
        if ledger.issuer_of(&held.admission.key)? == peer.into() {
            ledger.erase_text(&held)?;
        }
    }
    Ok(())
}

fn peer_of(card: &[u8], options: &TrustOptions) -> Result<Peer> {
    let (card, policy) = Card::parse(card)?;
    Ok(Peer {
        name: options.name.unwrap_or(card.name),
        home_id: Some(card.id),
        keys: card.public_keys.into_iter().map(|key| PeerKey { key, until: None }).collect(),
        address: card.address,
        policy: policy.to_json(),
    })
}

fn check_new_key(ledger: &mut Ledger<'_>, key: &PublicKey, name: Name) -> Result<()> {
    if ledger.is_key_revoked(&key.fingerprint())? {
        return Err(Reason::IssuerRevoked.because(format!(
            "the key on this card was revoked here, for good; {name} must rotate its key"
        )));
    }
    ledger.bind(&key.fingerprint(), Some(name.into())).map(drop)
}

/// The known keys that the new card lacks, each kept until the last lease that is held under it ends.
fn replaced_keys(ledger: &mut Ledger<'_>, known: &Peer, new: &Peer, rotate: bool) -> Result<Vec<PeerKey>> {
    if !rotate && !new.keys.iter().all(|key| known.keys.contains(key)) {
        return Err(Reason::IssuerConflict.because(format!(
            "{} is known by another key. If its owner has changed it, and confirms the fingerprint {}, trust \
             the card with `rotate`; if this is another home, give it another name",
            new.name,
            new.keys[0].key.fingerprint()
        )));
    }
    let held = ledger.held_lines()?;
    let with_end = |old: &PeerKey| {
        let signed = held.iter().filter(|line| line.admission.key == old.key.fingerprint());
        let until = old.until.or(signed.map(|line| line.lease().expires_at).max())?;
        (ledger.now < until).then(|| PeerKey { key: old.key.clone(), until: Some(until) })
    };
    let gone = known.keys.iter().filter(|old| new.keys.iter().all(|kept| kept.key != old.key));
    Ok(gone.filter_map(with_end).collect())
}
