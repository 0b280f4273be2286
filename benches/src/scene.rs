//! A scratch folder with a policy and a key pair, and the source of fresh envelopes for them.

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use ed25519_dalek::SigningKey;
use fastrand::Rng;
use serde_json::json;
use tempfile::TempDir;

use crate::claims::{Claims, Item, SMALL, Size, Spelling};
use crate::prose::Text;
use crate::{Result, abi};

pub const LEASE: i64 = 3600;
const KINDS: [&str; 4] = ["fact", "decision", "task", "constraint"];
const TOPICS: [&str; 3] = ["architecture", "release", "testing"];

/// Well past the point where a verifier builds a key's table.
pub const WARM_UP: usize = 200;

pub struct Scene {
    folder: TempDir,
    pub key: SigningKey,
    pub policy: abi::Policy,
    digest: String,
    issued_at: i64,
    seed: AtomicU64,
}

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("the clock is past 1970").as_secs() as i64
}

pub fn signing_key(number: u64) -> SigningKey {
    let mut rng = Rng::with_seed(number);
    SigningKey::from_bytes(&std::array::from_fn(|_| rng.u8(..)))
}

pub fn public_key(key: &SigningKey) -> abi::Result<abi::PublicKey> {
    abi::public_key_from_raw(key.verifying_key())
}

impl Scene {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let root = folder.path().to_str().ok_or("the scratch folder's name is not UTF-8")?;
        let file = format!("{root}/policy.yaml");
        fs::write(&file, include_str!("../policy.yaml"))?;
        let policy = abi::policy_load(file)?;
        let digest: String = serde_json::from_value(abi::policy_describe(&policy)?.json()["digest"].take())?;
        let key = signing_key(0);
        abi::private_key_save(&abi::private_key_from_raw(key.as_bytes())?, root)?;
        Ok(Self { folder, key, policy, digest, issued_at: now(), seed: AtomicU64::new(0) })
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// A path that nothing has used.
    pub fn unused_path(&self) -> String {
        self.path(&self.seed.fetch_add(1, Relaxed).to_string())
    }

    /// Writes a new file, and gives its path.
    pub fn file(&self, content: impl AsRef<[u8]>) -> String {
        let path = self.unused_path();
        fs::write(&path, content).expect("the scratch folder has room");
        path
    }

    /// A capsule with new text and a new bond id.
    pub fn claims(&self, size: Size, text: Text) -> Claims {
        let mut rng = Rng::with_seed(self.seed.fetch_add(1, Relaxed));
        let hex = format!("{:032x}", rng.u128(..));
        let item = |number| Item {
            id: format!("item-{number}"),
            kind: KINDS[rng.usize(..KINDS.len())].into(),
            text: text.write(&mut rng, size.chars),
            topic: TOPICS[rng.usize(..TOPICS.len())].into(),
        };
        Claims {
            audience: "build-agent".into(),
            bond_id: format!(
                "{}-{}-4{}-8{}-{}",
                &hex[..8],
                &hex[8..12],
                &hex[13..16],
                &hex[17..20],
                &hex[20..]
            ),
            expires_at: self.issued_at + LEASE,
            issued_at: self.issued_at,
            policy_digest: self.digest.clone(),
            purpose: "release-work".into(),
            state: (0..size.items).map(item).collect(),
            version: "parabiont-context/v0.1".into(),
        }
    }

    pub fn corpus(&self, size: Size, text: Text) -> Vec<Claims> {
        (0..size.distinct).map(|_| self.claims(size, text)).collect()
    }

    pub fn sign(&self, claims: &Claims) -> String {
        claims.envelope(&self.key, Spelling::Compact)
    }

    pub fn envelope(&self, size: Size, text: Text) -> String {
        self.sign(&self.claims(size, text))
    }

    pub fn envelopes(&self, count: usize, size: Size, text: Text) -> Vec<String> {
        (0..count).map(|_| self.envelope(size, text)).collect()
    }

    /// A candidate of these items, and the review that approves them all.
    pub fn reviewed(&self, claims: &Claims) -> [Vec<u8>; 2] {
        let candidate = claims.candidate();
        let review = abi::review_approve(&candidate, json!({"ids": claims.item_ids()}).to_string());
        [candidate.into(), review.expect("the candidate is valid").bytes().into()]
    }

    pub fn private_key(&self) -> abi::Result<abi::PrivateKey> {
        abi::private_key_load(self.path("issuer.pem"))
    }

    pub fn issuer(&self) -> abi::Result<abi::Issuer> {
        abi::issuer_new(&self.policy, &self.private_key()?)
    }

    /// A verifier as a long-lived process has it.
    pub fn verifier(&self) -> abi::Result<abi::Verifier> {
        let verifier = abi::verifier_new(&self.policy, &public_key(&self.key)?)?;
        let envelope = self.envelope(SMALL, Text::Ascii);
        (0..WARM_UP).try_for_each(|_| verifier.verify(&envelope)).map(|()| verifier)
    }

    /// The options that make the command line trust this scene.
    pub fn trust(&self) -> [String; 2] {
        [
            format!("--policy={}", self.path("policy.yaml")),
            format!("--public-key={}", self.path("issuer.pub.pem")),
        ]
    }

    /// Accepts `count` fresh envelopes in batches, and gives their bond ids.
    pub fn fill(
        &self,
        receiver: &abi::Receiver,
        count: usize,
        size: Size,
        text: Text,
    ) -> Result<Vec<String>> {
        const BATCH: usize = 1000;
        let (send, batches) = std::sync::mpsc::sync_channel::<(Vec<String>, Vec<String>)>(2);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                (0..count).step_by(BATCH).try_for_each(|done| {
                    let claims = (done..count.min(done + BATCH)).map(|_| self.claims(size, text));
                    send.send(claims.map(|claims| (self.sign(&claims), claims.bond_id)).unzip())
                })
            });
            let mut all = Vec::with_capacity(count);
            for (envelopes, bond_ids) in batches {
                receiver.accept_batch(&envelopes)?;
                all.extend(bond_ids);
            }
            Ok(all)
        })
    }
}

/// Makes a store of small bonds whose leases have all ended.
pub fn expired_store(location: &str, bonds: usize) -> Result<()> {
    let past = Scene { issued_at: now() - 2 * LEASE, ..Scene::new()? };
    let verifier = abi::Verifier::at(past.issued_at, &past.policy, &[public_key(&past.key)?])?;
    past.fill(&receiver(&verifier, location)?.1, bonds, SMALL, Text::Mixed).map(drop)
}

/// Opens a store, making it if need be, and a receiver on it.
pub fn receiver(verifier: &abi::Verifier, location: &str) -> abi::Result<(abi::Store, abi::Receiver)> {
    let store = abi::store_open(location, true)?;
    let receiver = abi::receiver_new(verifier, &store, &abi::NO_IDENTITY, "")?;
    Ok((store, receiver))
}
