//! The classes of failure, and the steps of verification.

use super::words::words;

words! {
    /// The four ways to fail. Each denies access.
    pub enum Class {
        /// Checked; the answer is no.
        Refused = "refused",
        /// The caller's own argument, file or key is wrong.
        Invalid = "invalid",
        /// Looked for, and not there.
        Absent = "absent",
        /// It could not be checked, so access is denied.
        Unknown = "unknown",
    }
}

impl Class {
    /// The command's exit code, which is also the C status.
    pub const fn code(self) -> u8 {
        match self {
            Self::Refused => 1,
            Self::Invalid => 2,
            Self::Absent => 3,
            Self::Unknown => 4,
        }
    }
}

words! {
    /// How far verification has come. Each state includes those before it.
    pub enum Progress {
        /// Something names the object.
        Referenced = "referenced",
        /// Its bytes are at hand.
        Present = "present",
        /// A trusted key signed it.
        ManifestVerified = "manifest-verified",
        /// It is fresh, and the receiver's policy allows it.
        PolicyVerified = "policy-verified",
        /// The receiver's store has nothing against it.
        ContinuationApproved = "continuation-approved",
    }
}
