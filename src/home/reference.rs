//! A receiver that runs the Python reference, as a peer. It has no card, and cannot take a withdrawal.

use super::folder::is_url;
use super::handle::Home;
use super::peers::{PeerStatus, TrustOptions};
use crate::error::{Reason, Result};
use crate::keys::PublicKey;
use crate::ledger::{Peer, PeerKey};
use crate::policy::Policy;

impl Home {
    /// Makes a peer of a receiver that runs the Python reference under `policy`. Give its key if it also sends.
    ///
    /// It needs a name and a URL. It cannot take a withdrawal or an update: it keeps each text until its
    /// last lease ends.
    pub fn trust_reference(
        &self,
        policy: &Policy,
        key: Option<&PublicKey>,
        options: &TrustOptions,
    ) -> Result<PeerStatus> {
        let Some((name, address)) = options.name.zip(options.address.clone().filter(|it| is_url(it))) else {
            return Err(Reason::ArgumentInvalid
                .because("give it a name and, as its address, the URL at which it serves"));
        };
        if policy.screen().is_some() {
            return Err(Reason::PolicyInvalid.because(
                "the reference cannot load a policy that has `screen`; give the one that it runs with",
            ));
        }
        let peer = Peer {
            name,
            home_id: None,
            keys: key.into_iter().map(|key| PeerKey { key: key.clone(), until: None }).collect(),
            address,
            policy: policy.to_json(),
        };
        self.trust_parsed(peer, options)
    }
}
