//! What a name says about its value, however the name is spelled.

use super::text::is_in;

/// Every name of a secret has one of these in it.
pub(super) const STEMS: &str = "pass pw secret tok key auth cred cookie bearer salt sig hmac psk seed sess \
    pin _pat login logon identified appid pepper mnemonic kennwort senha _code license secure";

const PASSWORD_ENDINGS: [&str; 10] = [
    "password",
    "passwort",
    "kennwort",
    "senha",
    "passwd",
    "passphrase",
    "passcode",
    "pwd",
    "secret",
    "mnemonic",
];
const PASSWORD_WORDS: &str = "pw psk pin rootpw bindpw storepass keypass requirepass dbpass \
    sshpass masterauth";
const TOKEN_WORDS: &str = "auth authorization authentication bearer credential credentials cred creds pat login \
    apikey apikeys accesskey secretkey privatekey authkey appkey passwords secrets logon securestring secure";
const HINT_WORDS: &str = "keys tokens salt pepper sig signature hmac seed session sess appid license";

/// Words that may follow a secret's name and leave its meaning as it is.
const QUALIFIERS: &str = "base value val data string str hex raw plain prod production dev staging live test \
    old new current confirmation b v";
/// Last words that make a name describe a secret, and not hold one.
const DESCRIBING_WORDS: &str =
    "id ids hash digest sha checksum fingerprint file path dir url uri name type arn";
/// Words before `key` or `token` that make it no secret, or that make a `key` surely one.
const PUBLIC_KINDS: &str =
    "public pub publishable cache foreign sort partition idempotency row object host gpg page";
const SECRET_KINDS: &str =
    "api access private signing encryption master license auth app admin client account";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Even a plain word is a secret.
    Password,
    /// Plain words and numbers pass.
    Token,
    /// Only a long value that is made of no words is a secret.
    Hint,
    /// A list of names and values.
    Cookie,
}

/// `previous` is the word before the name, as in "API key".
pub(super) fn kind(previous: &str, name: &str) -> Option<Kind> {
    let mut words = words(name);
    while words.len() > 1 && words.last().is_some_and(|word| is_in(QUALIFIERS, word)) {
        words.pop();
    }
    let (last, earlier) = words.split_last()?;
    let previous = earlier.last().copied().unwrap_or(previous);
    let last = last.to_ascii_lowercase();
    let is_pass = last == "pass" && !is_in("first second render low high", previous);
    if is_pass || PASSWORD_ENDINGS.iter().any(|end| last.ends_with(end)) || is_in(PASSWORD_WORDS, &last) {
        Some(Kind::Password)
    } else if last.ends_with("key") || last.ends_with("token") || last.ends_with("tok") {
        if is_in(PUBLIC_KINDS, previous) || last.starts_with("pub") {
            None
        } else if last == "key" && earlier.iter().any(|word| is_in("secret", word)) {
            Some(Kind::Password)
        } else if last.ends_with("token") || is_in(SECRET_KINDS, previous) || is_in(TOKEN_WORDS, &last) {
            Some(Kind::Token)
        } else {
            Some(Kind::Hint)
        }
    } else if is_in(TOKEN_WORDS, &last) || last == "code" && is_in("access recovery backup auth", previous) {
        Some(Kind::Token)
    } else if is_in("cookie cookies", &last) {
        Some(Kind::Cookie)
    } else if is_in(HINT_WORDS, &last) || last.ends_with("sessionid") || last.ends_with("sessid") {
        Some(Kind::Hint)
    } else {
        let has = |list| earlier.iter().any(|word| is_in(list, word));
        if is_in(DESCRIBING_WORDS, &last) {
            (last == "id" && is_in("secret session", previous)).then_some(Kind::Hint)
        } else if has("password passwd pwd") {
            Some(Kind::Token)
        } else {
            has("pass secret token key auth").then_some(Kind::Hint)
        }
    }
}

/// The runs of letters in a name, split also where a capital follows a small letter.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_ascii_alphabetic()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        for (at, pair) in run.as_bytes().windows(2).enumerate() {
            if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
                words.push(&run[start..=at]);
                start = at + 1;
            }
        }
        words.push(&run[start..]);
    }
    words
}
