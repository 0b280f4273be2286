use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::pkcs8::EncodePrivateKey;
use parabiont::{PrivateKey, PublicKey, Reason};

use crate::common::*;

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

#[test]
fn version_1_is_written_and_both_versions_are_read() {
    let dalek = ed25519_dalek::SigningKey::from_bytes(&[9; 32]);
    let version_2 = dalek.to_pkcs8_pem(Default::default()).unwrap();
    let written = PrivateKey::parse(version_2).unwrap().to_pem();
    let prefix = hex::decode("302e020100300506032b657004220420").unwrap();
    assert_eq!(*written, pem("PRIVATE KEY", &[prefix, vec![9; 32]].concat()));
}

#[test]
fn raw_keys_have_their_own_constructors_and_are_never_guessed() {
    let mut pair = ed25519_dalek::SigningKey::from_bytes(&[9; 32]).to_keypair_bytes();
    assert_eq!(PrivateKey::from_raw(&pair).unwrap().public_key(), PublicKey::from_raw(&pair[32..]).unwrap());
    assert_eq!(reason(PublicKey::parse(&pair[32..])), Reason::KeyInvalid);
    assert_eq!(reason(PrivateKey::from_raw(&pair[..33])), Reason::KeyInvalid);
    pair[0] ^= 1;
    assert_eq!(reason(PrivateKey::from_raw(&pair)), Reason::KeyInvalid);
}

#[test]
fn keys_of_small_order_are_refused() {
    for point in curve25519_dalek::constants::EIGHT_TORSION {
        let der = [hex::decode("302a300506032b6570032100").unwrap(), point.compress().0.into()].concat();
        assert!(PublicKey::parse(pem("PUBLIC KEY", &der)).unwrap_err().message().contains("small order"));
    }
}

#[test]
fn the_wrong_kind_of_key_is_named() {
    let rsa_public = hex::decode("30820122300d06092a864886f70d01010105000382010f00").unwrap();
    let rsa_private = hex::decode("308204bd020100300d06092a864886f70d0101010500").unwrap();
    let public = |text: &str| PublicKey::parse(text).unwrap_err();
    let private = |text: &str| PrivateKey::parse(text).unwrap_err();
    for (error, named) in [
        (public(&key().to_pem()), "this is a private key"),
        (private(&key().public_key().to_pem()), "this is a public key"),
        (public(&pem("PUBLIC KEY", &rsa_public)), "RSA"),
        (private(&pem("PRIVATE KEY", &rsa_private)), "RSA"),
        (private(&pem("RSA PRIVATE KEY", b"x")), "RSA"),
        (private(&pem("OPENSSH PRIVATE KEY", b"x")), "OpenSSH"),
        (public("ssh-ed25519 AAAA"), "OpenSSH"),
        (private(&pem("ENCRYPTED PRIVATE KEY", b"x")), "encrypted"),
        (public(&key().public_key().to_pem().repeat(2)), "several"),
        (public(""), "expected a PEM file"),
    ] {
        assert_eq!(error.reason(), Reason::KeyInvalid);
        assert!(error.message().contains(named), "{error}");
    }
}

#[test]
fn saved_keys_are_private_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let saved = key().save(folder.path().join("new/keys")).unwrap();
    for path in [&saved.private_key, &saved.public_key] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    std::fs::remove_file(&saved.public_key).unwrap();
    assert_eq!(reason(other_key(1).save(folder.path().join("new/keys"))), Reason::FileUnusable);
    assert_eq!(PrivateKey::load(&saved.private_key).unwrap().public_key(), key().public_key());
    assert!(!saved.public_key.exists());
    assert!(!format!("{:?}", issuer()).contains("secret"));
}

#[test]
fn keys_load_as_they_come_out_of_secret_stores() {
    let spellings: [fn(&str) -> String; 6] = [
        |pem| format!("Bag Attributes\n    friendlyName: issuer\n{pem}ED25519 Private-Key:\n"),
        |pem| format!("key: |\n    {}", pem.replace('\n', "\n    ")),
        |pem| pem.replace('\n', " "),
        |pem| pem.replace('\n', ""),
        |pem| format!("KEY=\"{}\"", pem.replace('\n', "\\n")),
        |pem| serde_json::json!({ "value": pem.replace('\n', "\r\n") }).to_string(),
    ];
    let public = key().public_key();
    for spell in spellings {
        assert_eq!(PrivateKey::parse(spell(&key().to_pem())).unwrap().public_key(), public);
        assert_eq!(PublicKey::parse(spell(&public.to_pem())).unwrap(), public);
    }
    let encoded = BASE64_STANDARD.encode(key().to_pem());
    assert!(PrivateKey::parse(encoded).unwrap_err().message().contains("decode it first"));
}
