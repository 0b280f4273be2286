//! What a value looks like, wherever it stands.

use super::text::{is_in, is_name_char, leading};

/// For each letter from `a` to `z`, the letters that often follow it in English words and in code.
const FOLLOWERS: &str = "bcdgiklmnprstuvwxy aeilorsuy acehiklortu adeiorsu acdefglmnpqrstvwxy aefilortu \
    aehilnoru aeiortu abcdefglmnoprstvxz aeosu aeis adeilostuy abeimopu acdefgikostuv bcdfgiklmnoprstuvw \
    aehiloprstu u acdegikmnorstuvy acehikopstuy aehilorstuy abcdegilmnprst aeio aehinor eipt eimnops aei";

const FOLLOWER_BITS: [u32; 26] = {
    let (mut bits, mut letter, mut at) = ([0; 26], 0, 0);
    while at < FOLLOWERS.len() {
        match FOLLOWERS.as_bytes()[at] {
            b' ' => letter += 1,
            next => bits[letter] |= 1 << (next - b'a'),
        }
        at += 1;
    }
    bits
};

/// Words that stand where a value would: types, constants, permissions and stand-ins.
const NOT_VALUES: &str = "none null nil undefined true false yes no on off read write await new str string bytes \
    text number bool boolean object any optional required secretstr secretstring int changeme change_me change-me \
    replace-me pass pwd passwd password passphrase mypassword secret token redacted placeholder example todo tbd \
    value empty unset hidden same unchanged unknown n/a prompt stdin inherit include foo bar test ok fail";

/// Names of algorithms, encodings and types, less their digits.
const TECHNICAL_TERMS: &str = "sha sha- md base utf utf- aes aes- rsa rsa- hs rs es ed x pbkdf argon argonid \
    pkcs pkcs# oauth int uint float ipv http tls win python blake scram-sha-";

/// How many neighbouring characters of `word` were compared, and the percentage of them that words also have.
/// Random letters and digits score about 25, and identifiers about 80.
pub(super) fn naturalness(word: &str) -> (usize, usize) {
    let (mut pairs, mut natural) = (0, 0);
    for pair in word.as_bytes().windows(2) {
        let (first, second) = (pair[0], pair[1]);
        let is_telling = first != second && !pair.iter().all(u8::is_ascii_digit);
        if is_telling && pair.iter().all(u8::is_ascii_alphanumeric) {
            let starts_word = first.is_ascii_lowercase() && second.is_ascii_uppercase();
            if !starts_word && pair.iter().all(u8::is_ascii_alphabetic) {
                let place = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
                natural += (FOLLOWER_BITS[place(first)] >> place(second) & 1) as usize;
            }
            pairs += 1;
        }
    }
    (pairs, 100 * natural / pairs.max(1))
}

/// Whether a value of some length is made of no words. Hex strings and UUIDs are such values.
pub(super) fn is_opaque(value: &str) -> bool {
    let (pairs, natural) = naturalness(value);
    value.len() >= 12 && pairs >= 6 && natural < 60 && !value.contains(' ')
}

/// Whether a value could be a password but is neither a plain word, a number nor an identifier.
pub(super) fn is_made_up(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_symbol = value.contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_version =
        value.trim_start_matches('v').split_once('.').is_some_and(|(major, _)| major.parse::<u8>().is_ok());
    if value.len() < 6 || letters < 3 || is_version || value.contains(' ') || value.contains("::") {
        return false;
    }
    let (_, natural) = naturalness(value);
    let is_joined = value.contains(['_', '.', '-', '/']) && !has_symbol && natural >= 60;
    let is_dated = value.starts_with(char::is_uppercase) && value.ends_with(char::is_numeric);
    let is_mixed = has_digit || has_symbol || natural < 40 && letters >= 8;
    is_opaque(value)
        || is_mixed
            && (!is_joined || is_dated && !is_constant(value))
            && !is_in(TECHNICAL_TERMS, &value.replace(|c: char| c.is_ascii_digit(), ""))
}

/// Whether a word looks so much like a password that a weak sign of one nearby is enough.
pub(super) fn is_password_like(word: &str) -> bool {
    let is_symbol = |c: char| "!@#$%^&*+".contains(c);
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || is_symbol(c));
    let is_decorated = word.len() - stem.len() >= 2 && stem.chars().skip(1).all(char::is_lowercase);
    word.len() >= 8
        && word.chars().all(|c| c.is_ascii_alphanumeric() || is_symbol(c))
        && word.contains(char::is_lowercase)
        && word.contains(char::is_uppercase)
        && (is_decorated || naturalness(word).1 < 55)
        && is_made_up(word)
        && !is_placeholder(word)
}

pub(super) fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a value reads as `SOME_NAME`.
fn is_constant(value: &str) -> bool {
    value.contains('_') && value.chars().all(|c| is_name_char(c) && !c.is_lowercase()) && !is_opaque(value)
}

/// Whether a value only stands in for a secret, or says where one is kept.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_bracketed = [['{', '}'], ['<', '>'], ['[', ']'], ['(', ')'], ['%', '%']]
        .iter()
        .any(|&[open, close]| value.starts_with(open) && value[1..].contains(close));
    let is_variable = |rest: &str| {
        let name = leading(rest, is_name_char);
        let is_mixed = name.contains(char::is_lowercase) && name.contains(char::is_numeric);
        rest.starts_with(['{', '(']) || !name.is_empty() && !is_mixed && !rest.contains(['!', '#', '*', '^'])
    };
    let is_wordy = naturalness(value).1 >= 60;
    let is_path = ["/", "./", "../", "~/", "@"].iter().any(|start| value.starts_with(start)) && is_wordy;
    let is_instruction = lower.starts_with("your") && !lower.contains(char::is_numeric)
        || ["_here", "-here", "...", "…"].iter().any(|end| lower.ends_with(end));
    is_bracketed
        || is_path
        || is_instruction
        || is_constant(value)
        || value.strip_prefix(['$', '%']).is_some_and(is_variable)
        || value.chars().all(|c| !c.is_alphanumeric() || matches!(c, 'x' | 'X'))
        || ["://", "xxxxx", "****", "${", "{{", "[secret]", "[e-mail]"]
            .iter()
            .any(|part| lower.contains(part))
        || is_in(NOT_VALUES, value)
}
