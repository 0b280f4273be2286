use super::*;
use crate::keys::PrivateKey;

fn scalar(rng: &mut fastrand::Rng) -> Scalar {
    Scalar::from_bytes_mod_order_wide(&std::array::from_fn(|_| rng.u8(..)))
}

/// Signs as a dishonest signer can: with any encoding of `R`, under a key with torsion.
fn forge(secret: Scalar, key: &PublicKey, nonce: Scalar, r: [u8; 32], message: &[u8]) -> [u8; 64] {
    let hash = Sha512::new().chain_update(r).chain_update(key.0.as_bytes()).chain_update(message);
    let s = nonce + Scalar::from_bytes_mod_order_wide(&hash.finalize().into()) * secret;
    [r, s.to_bytes()].concat().try_into().unwrap()
}

/// Adds the group order to `s`, which leaves the equation true and the encoding unreduced.
fn unreduce(signature: &mut [u8; 64]) {
    let mut carry = 1;
    for (byte, order_less_one) in signature[32..].iter_mut().zip((-Scalar::ONE).to_bytes()) {
        carry += u16::from(*byte) + u16::from(order_less_one);
        *byte = carry as u8;
        carry >>= 8;
    }
}

#[test]
fn the_table_verifier_equals_verify_strict() {
    let mut rng = fastrand::Rng::with_seed(2);
    let base = Table::of(ED25519_BASEPOINT_POINT, WIDEST);
    let mut identity_above_the_prime = [0xff; 32];
    (identity_above_the_prime[0], identity_above_the_prime[31]) = (0xee, 0x7f);

    let mut verdicts = [0; 2];
    for (torsion, width) in EIGHT_TORSION.into_iter().zip((NARROWEST.0..=WIDEST.0).rev().cycle()) {
        let secret = scalar(&mut rng);
        let point = EdwardsPoint::mul_base(&secret) + torsion;
        let key = PublicKey::from_raw(point.compress().as_bytes()).unwrap();
        let table = Table::of(-point, Width(width));
        for _ in 0..800 {
            let message: Vec<u8> = (0..rng.usize(..300)).map(|_| rng.u8(..)).collect();
            let case = rng.u8(..8);
            let nonce = if case < 2 { Scalar::ZERO } else { scalar(&mut rng) };
            let r = match case {
                0 => identity_above_the_prime,
                1 | 2 => (EdwardsPoint::mul_base(&nonce) + EIGHT_TORSION[rng.usize(..8)]).compress().0,
                _ => EdwardsPoint::mul_base(&nonce).compress().0,
            };
            let mut bytes = forge(secret, &key, nonce, r, &message);
            match case {
                3 => bytes[rng.usize(..64)] ^= 1 << rng.u8(..8),
                4 => unreduce(&mut bytes),
                _ => {}
            }
            let signature = Signature(ed25519_dalek::Signature::from_bytes(&bytes));
            let expected = key.signed(&message, &signature);
            assert_eq!(check(&base, &table, &key, &message, &signature), expected, "case {case}");
            verdicts[usize::from(expected)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn terms_sum_to_the_product_at_the_edges_of_each_window() {
    for width in (NARROWEST.0..=WIDEST.0).map(Width) {
        let (table, row) = (Table::of(ED25519_BASEPOINT_POINT, width), width.row() as u16);
        let patterns = [0, 1, 0x7f, 0x80, 0x81, 0xff].map(|byte| {
            Scalar::from_bytes_mod_order(std::array::from_fn(|at| if at == 31 { byte & 0x0f } else { byte }))
        });
        for scalar in
            patterns.into_iter().chain([-Scalar::ONE].into_iter().chain([row, row + 1].map(Scalar::from)))
        {
            let mut terms = Terms::new();
            table.select(&scalar, &mut terms);
            let sum: EdwardsPoint =
                terms.iter().map(|&(minus, point)| if minus { -point } else { *point }).sum();
            assert_eq!(sum, EdwardsPoint::mul_base(&scalar));
        }
    }
}

#[test]
fn only_good_signatures_earn_a_table() {
    let private = PrivateKey::from_raw(&[7; 32]).unwrap();
    let (trusted, signature) = (TrustedKey::new(private.public_key()), private.sign(b"yes"));
    assert!((0..WARM_UP).all(|_| !trusted.signed(b"no", &signature)));
    assert!(trusted.table.get().is_none());
    assert!((0..=WARM_UP).all(|_| trusted.signed(b"yes", &signature)));
    assert!(trusted.table.get().is_some());
    assert!(!trusted.signed(b"no", &signature));
}
