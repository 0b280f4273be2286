//! Key files as people save them, and what to say about the wrong one.

use zeroize::Zeroizing;

use crate::canonical::read;
use crate::error::{Reason, Result};

pub(super) const MAX_BYTES: usize = 16 << 10;

/// Decodes the block labelled `label`, whatever stands around it and whatever has become of its line ends.
pub(super) fn parse<K, E>(bytes: &[u8], label: &str, decode: impl FnOnce(&str) -> Result<K, E>) -> Result<K> {
    let text = Zeroizing::new(read::text(bytes, MAX_BYTES, Reason::KeyInvalid)?.into_owned());
    let key = rewrapped(&text, label).and_then(|block| decode(&block).ok());
    key.ok_or_else(|| Reason::KeyInvalid.because(diagnose(text.trim(), label)))
}

/// The one block with this label, in strict PEM.
fn rewrapped(text: &str, label: &str) -> Option<Zeroizing<String>> {
    let (begin, end) = (format!("-----BEGIN {label}-----"), format!("-----END {label}-----"));
    let (body, _) =
        text.split_once(&begin)?.1.split_once(&end).filter(|_| text.matches("-----BEGIN ").count() == 1)?;

    // Room for all of it, so that growing leaves no copy behind.
    let mut block = Zeroizing::new(String::with_capacity(2 * text.len()));
    block.push_str(&begin);
    let (mut digits, mut is_escaped) = (0, false);
    for c in body.chars() {
        // A secret store may have spelled the line ends as `\n`, or a shell may have made spaces of them.
        if !(c.is_whitespace() || c == '\\' || (is_escaped && matches!(c, 'n' | 'r'))) {
            block.extend((digits % 64 == 0).then_some('\n').into_iter().chain([c]));
            digits += 1;
        }
        is_escaped = c == '\\';
    }
    block.extend(["\n", &end, "\n"]);
    Some(block)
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
        _ if text.starts_with("LS0tLS1CRUdJTi") => "this is a PEM file in base64; decode it first".into(),
        _ => format!("expected a PEM file that has the line -----BEGIN {wanted}-----; {NEW_PAIR}"),
    }
}
