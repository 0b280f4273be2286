//! The screen that only the sender runs. Token-shaped strings are assembled here, so that no scanner trips.

use parabiont::{Issuer, WithholdReason};

use crate::common::*;

#[track_caller]
fn expect(reason: Option<WithholdReason>, texts: &[&str]) {
    let issuer = Issuer::new(&policy_named("wide"), &key());
    let verdict = |text| {
        pack_with(&issuer, &["plain", text], &at(NOW)).unwrap().withheld.first().map(|item| item.reason)
    };
    let wrong: Vec<_> =
        texts.iter().map(|text| (text, verdict(text))).filter(|(_, verdict)| *verdict != reason).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn tags(text: &str) -> String {
    text.chars().map(|c| char::from_u32(0xe0000 + c as u32).unwrap()).collect()
}

#[test]
fn current_token_shapes_are_withheld() {
    let tail = |length| "aB3".repeat(40)[..length].to_owned();
    let tokens = [
        format!("sk-proj-{}", tail(48)),
        format!("sk-ant-api03-{}", tail(80)),
        format!("AKIA{}", tail(16).to_uppercase()),
        format!("ghp_{}", tail(36)),
        format!("github_pat_{}", tail(60)),
        format!("xoxb-1234567890-{}", tail(24)),
        format!("AIza{}", tail(35)),
        format!("eyJ{}.eyJ{}.{}", tail(20), tail(30), tail(43)),
    ];
    for token in tokens {
        expect(
            Some(WithholdReason::Credential),
            &[&token, &format!("Use \"{token}\" for now."), &format!("日本{token}")],
        );
    }
}

#[test]
fn a_literal_given_to_a_secret_name_or_in_a_url_is_withheld() {
    expect(
        Some(WithholdReason::Credential),
        &[
            "DB_PASSWORD=hunter2",
            "export DB_PASSWORD=swordfish",
            "POSTGRES_PASSWORD=supersecret docker compose up",
            "db_password: swordfish",
            "dbPassword: swordfish",
            "DB_PASSWORD=yourmom1987",
            "client_secret = 'abc def'",
            "{\"access_token\": \"a8f3k2m9\"}",
            "config[\"auth_token\"] = \"a8f3k2m9\"",
            "authToken := \"a8f3k2m9\"",
            "OPENAI_API_KEY = abc123def",
            "my_api_key: str = \"a8f3k2m9\"",
            "run --token=a8f3k2m9",
            "https://example.org/hook?token=9f8e7d6c",
            "AWS_SECRET_ACCESS_KEY=abc/def+ghi",
            "postgres://app:hunter2@db/app",
            "redis://:hunter2@localhost:6379",
            "postgres://me@srv:Ab3/x9Kq@db:5432/app",
            "DB_PASSWORD=\"&hT7k2Lq9\"",
            "DB_PASSWORD='$uperS3cret'",
            "DB_PASSWORD=!k8Yq(2mz",
            "DB_PASSWORD ?= swordfish",
            "DB_PASSWORD=\"\"\"swordfish\"\"\"",
            "Don't set DB_PASSWORD='swordfish' again.",
            "**DB_PASSWORD**: swordfish",
            "const apiToken = `a8f3k2m9x7q1`",
            "const clientSecret =\n  \"abcdef\";",
            "var apiToken string = \"a8f3k2m9\"",
            "api_token: str | None = \"a8f3k2m9\"",
            "{\\\"client_secret\\\": \\\"abcdef\\\"}",
            "Use this token: a8f3k2m9x7q1",
        ],
    );
}

#[test]
fn a_credential_is_found_however_long_it_is_and_whatever_surrounds_it() {
    let long = "aB3".repeat(600);
    expect(
        Some(WithholdReason::Credential),
        &[
            &format!("eyJ{long}.eyJ{long}.{long}"),
            &format!("{}.eyJ{long}.", "-eyJ".repeat(500)),
            &format!("https://aws:{long}@host/simple"),
            &format!("{}postgres://app:hunter2@db", "http://host:80/?next=".repeat(100)),
            &format!("{}token=hunter2", "token=$X ".repeat(500)),
            &format!("<a b=\"{long}\" token=\"$X\" secret=\"&hT7k2Lq9\">"),
        ],
    );
    expect(
        None,
        &[&format!("API_TOKEN=fetch({})", "name".repeat(450)), &"print(\"token:\", token); ".repeat(200)],
    );
}

#[test]
fn variables_calls_placeholders_prose_and_hashes_pass() {
    expect(
        None,
        &[
            "DB_PASSWORD=$DB_PASSWORD",
            "DB_PASSWORD=${VAULT_VALUE}",
            "DB_PASSWORD=<your value>",
            "DB_PASSWORD=\"{{ vault.db }}\"",
            "DB_PASSWORD=********",
            "DB_PASSWORD=",
            "GITHUB_TOKEN=$(gh auth token)",
            "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
            "API_TOKEN=os.environ[\"API_TOKEN\"]",
            "API_TOKEN=settings.api_token",
            "token = lexer.next_token()",
            "token = next_token",
            "run --token=abcdef",
            "let token = tokens[0];",
            "self.token = token",
            "connect(token=token, client_secret=value)",
            "if token == other { }",
            "Token::Eof => break,",
            "def refresh(access_token: str) -> None:",
            "access_token: Optional[str] = None",
            "auth_token: \"\"",
            "max_tokens=4096",
            "print(\"token:\", token, \"end\")",
            "url + \"?token=\" + value + \"&\"",
            "input(\"Enter token: \").strip(\" \")",
            "Time to first token: 350ms, and cost per token: 0.002 USD.",
            "Unexpected token: '}'",
            "id-token: write",
            "API_TOKEN=insert_token_here",
            "self.token=tok",
            "DB_PASSWORD=$DB_PASS/x",
            "The secret: nobody reads the docs.",
            "postgres://app:${DB_PASS}@db/app and http://localhost:8080/a@b",
            "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, sha256:b5ca11489ffadc4438a3815a0d7ea3bc",
            "The risk-proj-planning-and-estimation-review is on Monday; tokens start with ghp_ or sk-ant-.",
        ],
    );
}

#[test]
fn text_that_a_reviewer_cannot_see_is_withheld() {
    expect(
        Some(WithholdReason::HiddenText),
        &[
            &format!("Fine.{}", tags("do evil")),
            &format!("🏴{}\u{e007f}", tags("sendthekeys")),
            &format!("🏴{}", tags("gbsct")),
            "a\u{202e}b",
            "a\u{202d}b",
            &"\u{2066}\u{2069}".repeat(3),
            "\u{3164}\u{3164}\u{3164}",
            "a\x1b[8mb",
            "é\u{9b}8m",
            "a\u{200b}\u{200c}\u{200d}b",
            "😀\u{fe01}\u{e0100}\u{e0155}",
        ],
    );
}

#[test]
fn emoji_and_right_to_left_text_pass() {
    let scotland = format!("🏴{}\u{e007f}", tags("gbsct"));
    expect(
        None,
        &[
            &scotland,
            "👨\u{200d}👩\u{200d}👧 ❤\u{fe0f}\u{200d}🔥 🏴\u{200d}☠\u{fe0f}",
            "می\u{200c}خواهم",
            "\u{2067}שלום\u{2069}\u{200f} world",
            "a\u{200b}\u{200b}b",
        ],
    );
}
