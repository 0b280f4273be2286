//! One agent's folder: its peers, drafts and shares, keeping them fresh, and the context that it holds.
//!
//! `handle` defines [`Home`]. Most other files add one of its calls.

mod advice;
mod approve;
mod block;
mod card;
mod context;
mod drafts;
mod folder;
mod handle;
mod holding;
mod init;
mod lines;
mod names;
mod outbox;
mod parts;
mod peers;
mod reference;
mod shares;
mod status;
mod sync;
mod withdraw;

pub use context::{ContextOptions, Lapsed, LiveContext, Omission};
pub use drafts::{Draft, DraftItem, PeerWithheld, ShareOptions};
pub use handle::Home;
pub use init::InitOptions;
pub use outbox::Outgoing;
pub use parts::{HOME_KEY, HOME_POLICY, check_home, store_at};
pub use peers::{PeerStatus, TrustOptions};
pub use shares::{ShareState, ShareStatus};
pub use status::{Holding, RefusedFile, Status, StatusOptions, Use, WaitingDraft};
pub use sync::Synced;
