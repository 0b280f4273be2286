//! Key files as people save them, and what to say about the wrong one.

use zeroize::Zeroizing;

use crate::canonical::read;
use crate::error::{Reason, Result};

pub(super) const MAX_BYTES: usize = 16 << 10;

/// Decodes the block labelled `label`, whatever its line ends and the blank space around it.
pub(super) fn parse<K, E>(bytes: &[u8], label: &str, decode: impl FnOnce(&str) -> Result<K, E>) -> Result<K> {
    let text = Zeroizing::new(read::text(bytes, MAX_BYTES, Reason::KeyInvalid)?.into_owned());
    let mut block = Zeroizing::new(String::with_capacity(text.len() + 1));
    block.extend(text.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
    decode(&block).map_err(|_| Reason::KeyInvalid.because(diagnose(&block, label)))
}

fn diagnose(text: &str, wanted: &str) -> String {
    const RSA_ALGORITHM: [&str; 3] = ["BgkqhkiG9w0BAQE", "YJKoZIhvcNAQEB", "GCSqGSIb3DQEBA"];
    const NEW_PAIR: &str = "`parabiont keygen` makes an Ed25519 pair";

    let label =
        text.split("-----BEGIN ").nth(1).and_then(|rest| rest.split("-----").next()).unwrap_or_default();
    match label {
        _ if label.starts_with("OPENSSH") || text.starts_with("ssh-") => {
            format!("this is an OpenSSH key, and a PEM `{wanted}` is needed; {NEW_PAIR}")
        }
        _ if label.starts_with("ENCRYPTED") => {
            "this key is encrypted; decrypt it with `openssl pkey` first".into()
        }
        _ if label.starts_with("RSA") || RSA_ALGORITHM.iter().any(|oid| text.contains(oid)) => {
            format!("this is an RSA key; {NEW_PAIR}")
        }
        _ if text.matches("-----BEGIN ").count() > 1 => {
            "this holds several PEM blocks; give each key its own file".into()
        }
        _ if label == wanted => format!("this `{wanted}` is damaged, or is not Ed25519; {NEW_PAIR}"),
        "PRIVATE KEY" => {
            "this is a private key; keep it secret and give its public half (issuer.pub.pem)".into()
        }
        "PUBLIC KEY" => "this is a public key; signing needs the private key (issuer.pem)".into(),
        _ => format!("expected a PEM file that starts with -----BEGIN {wanted}-----; {NEW_PAIR}"),
    }
}
