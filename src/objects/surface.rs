//! Surface names (CEP section 5): `time.context.profile.priority[.extension]`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::format_time;
use crate::error::{Reason, Result};

/// The three time forms, with `0` for any digit. The grammar has no calendar: month 13 passes.
const TIME_FORMS: [&str; 3] = ["00000000t000000z", "0000-00-00t00-00-00z", "0000-00-00"];
const MAX_SEGMENT: usize = 48;
const MAX_PRIORITY: usize = 32;
const MAX_NAME: usize = 200;

/// The segments of a surface name, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SurfaceParts {
    /// `20260514t064148z`, `2026-05-14t06-41-48z` or `2026-05-14`.
    pub time: String,
    /// A capsule's purpose.
    pub context: String,
    /// A capsule's audience.
    pub profile: String,
    /// A routing hint, `normal` unless the sender says otherwise.
    pub priority: String,
    /// Keeps names apart, and is never compared with anything.
    pub extension: Option<String>,
}

/// A name that follows the grammar. It labels an object and proves nothing about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Surface {
    /// The whole name.
    pub name: String,
    /// Its segments.
    #[serde(flatten)]
    pub parts: SurfaceParts,
    /// Whether it also keeps CEP's preferred lengths: 180 in all, and 32 a segment.
    pub preferred: bool,
}

impl Surface {
    /// Splits and checks a name. `T` and `Z` in the time are read as `t` and `z`.
    pub fn parse(name: &str) -> Result<Self> {
        if name.len() > MAX_NAME {
            return Err(Reason::SurfaceInvalid
                .because(format!("the name has {} bytes, and the limit is {MAX_NAME}", name.len())));
        }
        let segments: Vec<_> = name.split('.').map(str::to_owned).collect();
        let count = segments.len();
        let mut segments = segments.into_iter();
        match [(); 6].map(|()| segments.next()) {
            [Some(time), Some(context), Some(profile), Some(priority), extension, None] => {
                Self::build(SurfaceParts { time, context, profile, priority, extension })
            }
            _ => Err(Reason::SurfaceInvalid.because(format!(
                "expected time.context.profile.priority[.extension], not {count} segments"
            ))),
        }
    }

    /// Checks and joins the segments.
    pub fn build(mut parts: SurfaceParts) -> Result<Self> {
        let refuse = |segment, expected| {
            Err(Reason::SurfaceInvalid
                .because(format!("{segment}: expected {expected}"))
                .with("segment", segment))
        };

        parts.time.make_ascii_lowercase();
        let has_form = |form: &&str| {
            form.len() == parts.time.len()
                && form
                    .bytes()
                    .zip(parts.time.bytes())
                    .all(|(wanted, b)| if wanted == b'0' { b.is_ascii_digit() } else { b == wanted })
        };
        if !TIME_FORMS.iter().any(has_form) {
            return refuse("time", "20260514t064148z, 2026-05-14t06-41-48z or 2026-05-14".to_owned());
        }

        let (mut name, mut preferred) = (parts.time.clone(), true);
        for (segment, text, limit) in [
            ("context", Some(&parts.context), MAX_SEGMENT),
            ("profile", Some(&parts.profile), MAX_SEGMENT),
            ("priority", Some(&parts.priority), MAX_PRIORITY),
            ("extension", parts.extension.as_ref(), MAX_SEGMENT),
        ] {
            let Some(text) = text else { continue };
            if !(1..=limit).contains(&text.len())
                || !text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
            {
                return refuse(segment, format!("1 to {limit} lower-case letters, digits or hyphens"));
            }
            name.extend([".", text]);
            preferred &= text.len() <= 32;
        }
        Ok(Self { name, parts, preferred })
    }
}

impl SurfaceParts {
    pub(super) fn new(time: i64, context: &str, profile: &str, priority: Option<&str>) -> Self {
        Self {
            time: format_time(time).replace(['-', ':'], "").to_ascii_lowercase(),
            context: format!("{context:.MAX_SEGMENT$}"),
            profile: format!("{profile:.MAX_SEGMENT$}"),
            priority: priority.unwrap_or("normal").to_owned(),
            extension: None,
        }
    }

    /// The first segment that contradicts `sealed`. Any form of the same time or day agrees.
    #[cfg(feature = "store")]
    pub(crate) fn disagreement(&self, sealed: &Self) -> Option<&'static str> {
        let segments = [
            ("time", sealed.time.starts_with(&self.time.replace('-', ""))),
            ("context", self.context == sealed.context),
            ("profile", self.profile == sealed.profile),
            ("priority", self.priority == sealed.priority),
        ];
        segments.into_iter().find(|(_, agrees)| !agrees).map(|(segment, _)| segment)
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
