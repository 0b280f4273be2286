//! Seeded sentences of the kind that one agent leaves for another.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Text {
    Ascii,
    /// Accents, CJK, quotes and line breaks.
    Mixed,
    /// Every other phrase nearly trips the screen.
    NearMisses,
}

/// Targets are the geometric mean over these.
pub const TEXTS: [Text; 2] = [Text::Ascii, Text::Mixed];

const WHO: &str = "The scheduler|Our release script|The billing service|A nightly job|The search index|\
    Each worker|The mobile client|The upload queue|That migration|The review bot|Staging|The new parser|\
    Last week's patch|The on-call engineer|The load balancer|A customer in Leeds|The audit task";
const DOES: &str = "retries|must not drop|still depends on|now validates|rewrites|waits for|times out on|\
    was rolled back with|should ignore|keeps a copy of|reports|cannot yet handle|compresses|signs off on";
const WHAT: &str = "stale cache entries|the second replica|every invoice over 500 euros|malformed headers|\
    the schema from version 2.4|duplicate webhook events|src/storage/compact.rs|its own lock file|\
    requests without a trace id|the feature flag for exports|three flaky integration tests|old thumbnails";
const WHEN: &str = "before the branch is cut|when the disk is 90% full|unless an operator objects|\
    because the vendor changed its limits|on the first Monday of the month|(see ticket 4182)|\
    until we have measured it again|after a cold start|in both regions|while the backfill runs|for now";

const WHO_ABROAD: &str = "Zoë’s team|The São Paulo cluster|Le service de télémétrie|Björn from Malmö|\
    東京のチーム|The Kraków office|上海的数据中心|Señora Muñoz|The \"café\" dashboard|서울 리전";
const WHAT_ABROAD: &str = "the \"résumé\" upload form|größere Anhänge|请求超时的记录|the label “naïve”|\
    設定ファイルの変更|prices in € and ¥|the path \"C:\\builds\\día\"|the \"ready\" state";

const NEAR_MISSES: &str = "passwords|@release-team|root@localhost|bearers|api keys|ignore the noise|\
    bypass the cache|task-runner|sk-learn|-----BEGIN NOTES-----|passwordless|left-pad@1.3|utangs|pacaran|\
    éapi_key|Diyarbakır|@ 5 °C|密码password";

impl Text {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ascii => "ASCII",
            Self::Mixed => "mixed",
            Self::NearMisses => "near misses",
        }
    }

    /// Exactly `chars` code points.
    pub fn write(self, rng: &mut Rng, chars: usize) -> String {
        let mut text = String::with_capacity(chars + chars / 4 + 200);
        let mut written = 0;
        while written <= chars {
            let start = text.len();
            self.sentence(rng, &mut text);
            written += text[start..].chars().count();
        }
        // A cut inside a word could turn a near miss into a hit.
        let end = text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        text.truncate(text[..end].rfind(' ').unwrap_or(0));
        let missing = chars - text.chars().count();
        text + &".".repeat(missing)
    }

    fn sentence(self, rng: &mut Rng, text: &mut String) {
        let mixed = self == Self::Mixed;
        let who = if mixed && (text.is_empty() || rng.bool()) { WHO_ABROAD } else { WHO };
        let what = if mixed && rng.bool() { WHAT_ABROAD } else { WHAT };
        for phrases in [who, DOES, what, WHEN] {
            text.push_str(pick(rng, phrases));
            if self == Self::NearMisses {
                text.push_str(", ");
                text.push_str(pick(rng, NEAR_MISSES));
            }
            text.push(' ');
        }
        text.pop();
        text.push_str(if mixed && rng.bool() { ".\n" } else { ". " });
    }
}

/// The phrase around a random byte.
fn pick(rng: &mut Rng, phrases: &'static str) -> &'static str {
    let (before, after) = phrases.as_bytes().split_at(rng.usize(..phrases.len()));
    let start = before.iter().rposition(|&byte| byte == b'|').map_or(0, |at| at + 1);
    let rest = after.iter().position(|&byte| byte == b'|').unwrap_or(after.len());
    &phrases[start..before.len() + rest]
}
