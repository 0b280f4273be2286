//! A verifier that has built its tables, against `verify_strict`.
//!
//! Random signatures are all simply wrong. So an input is a recipe for one that is right but for
//! torsion in the key or in R, an unreduced s, a non-canonical R or a few flipped bits.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::{EdwardsPoint, Scalar};
use ed25519_dalek::{Signature, VerifyingKey};
use parabiont::{PublicKey, Reason, Verifier};
use serde_json::Value;
use sha2::{Digest, Sha512};

use super::world::*;

/// The key's torsion, R's torsion and the twist; then the nonce; then a mask for the signature.
const RECIPE: usize = 3 + 32 + 64;

static CAPSULE: LazyLock<String> =
    LazyLock::new(|| canonical(&serde_json::from_str::<Value>(&envelope(1)).unwrap()["capsule"]));

/// One key with each of the eight torsion points added, and a warmed verifier of each.
static KEYS: LazyLock<[(VerifyingKey, Verifier); 8]> = LazyLock::new(|| {
    EIGHT_TORSION.map(|torsion| {
        let key = VerifyingKey::from(EdwardsPoint::mul_base(&WORLD.sender.to_scalar()) + torsion);
        let verifier = Verifier::new(&WORLD.policy, &PublicKey::from_raw(key.as_bytes()).unwrap());
        let good = (1..=u8::MAX)
            .map(|nonce| wrap(&follow(&key, &recipe(&[0, 0, 0, nonce]))))
            .find(|envelope| verifier.verify_at(envelope, NOW).is_ok())
            .unwrap();
        (0..200).for_each(|_| drop(verifier.verify_at(&good, NOW).unwrap()));
        (key, verifier)
    })
});

pub fn seeds() -> Vec<Vec<u8>> {
    let recipes = (0..8 * 8 * 8u16).flat_map(|n| {
        [0, n as u8 | 1].map(|nonce| recipe(&[n as u8 % 8, (n / 8) as u8 % 8, (n / 64) as u8, nonce]))
    });
    recipes.map(Vec::from).collect()
}

pub fn check(input: &[u8]) -> bool {
    let recipe = recipe(input);
    let (key, verifier) = &KEYS[usize::from(recipe[0] % 8)];
    let signature = follow(key, &recipe);
    let strict = key.verify_strict(CAPSULE.as_bytes(), &Signature::from_bytes(&signature)).is_ok();
    let ours = verifier.verify_at(wrap(&signature), NOW).err().map(|error| error.reason());
    assert_eq!(ours, (!strict).then_some(Reason::BadSignature));
    strict
}

fn recipe(input: &[u8]) -> [u8; RECIPE] {
    std::array::from_fn(|at| input.get(at).copied().unwrap_or(0))
}

fn follow(key: &VerifyingKey, recipe: &[u8; RECIPE]) -> [u8; 64] {
    let (twist, raw): (_, [u8; 32]) = (recipe[2] % 8, recipe[3..35].try_into().unwrap());
    let nonce = Scalar::from_bytes_mod_order(raw);
    let point = EdwardsPoint::mul_base(&nonce) + EIGHT_TORSION[usize::from(recipe[1] % 8)];
    let mut r = point.compress().to_bytes();
    match twist {
        1 => r[31] ^= 0x80,
        // The field's prime is 2^255 - 19.
        2 => add(&mut r, &std::array::from_fn(|at| [0xed, 0xff, 0x7f][at.min(1) + at / 31])),
        _ => {}
    }
    let hash = Sha512::new().chain_update(r).chain_update(key.as_bytes()).chain_update(&*CAPSULE);
    let k = Scalar::from_bytes_mod_order_wide(&hash.finalize().into());
    let mut s = (nonce + k * WORLD.sender.to_scalar()).to_bytes();
    if twist == 3 {
        // Adds the order of the group.
        add(&mut s, (-Scalar::ONE).as_bytes());
        add(&mut s, Scalar::ONE.as_bytes());
    }
    let mask = if twist == 4 { &recipe[35..] } else { &[0; 64] };
    std::array::from_fn(|at| [r, s][at / 32][at % 32] ^ mask[at])
}

fn add(sum: &mut [u8; 32], term: &[u8; 32]) {
    let mut carry = false;
    for (digit, &other) in sum.iter_mut().zip(term) {
        (*digit, carry) = digit.carrying_add(other, carry);
    }
}

fn wrap(signature: &[u8; 64]) -> String {
    format!(r#"{{"capsule":{},"signature":"{}"}}"#, *CAPSULE, BASE64_STANDARD.encode(signature))
}
