//! Why something that arrived was refused, and the fix, in the words of a home.

use crate::error::Reason;

pub(super) fn advice(reason: Reason) -> &'static str {
    use Reason::*;
    match reason {
        BadSignature => {
            "no trusted peer signed it; trust its sender's card, with `rotate` if it has a new key"
        }
        Expired => {
            "it had lapsed when it was taken; if this goes on, check both clocks and have the sender sync"
        }
        NotYetValid => "it is dated ahead of this clock; check both clocks",
        PolicyMismatch | PolicyNotPermitted | AudienceMismatch | PurposeMismatch | LeaseTooLong => {
            "it was not made for this home's card; have the sender trust the card again"
        }
        ItemDenied | StateDiffers => {
            "the policy that it names does not allow its items; have them shared again"
        }
        IssuerRevoked => "its sender's key was revoked here; have the sender rotate its key",
        Revoked => {
            "its share was withdrawn, or revoked here; to go on, the sender withdraws it and shares anew"
        }
        Replay | Superseded => "it, or something newer, had arrived already; nothing needs doing",
        OtherIssuer | BondConflict => "it claims to be part of another share; have it shared anew",
        _ => "it is damaged, or is not something that a home sends; have it shared again",
    }
}
