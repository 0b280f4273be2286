//! Delivery through a folder that sender and receiver share.

#[cfg(feature = "store")]
mod folder;
#[cfg(feature = "store")]
mod handoff;
#[cfg(feature = "store")]
mod owner;
#[cfg(feature = "store")]
mod prune;
mod publish;
#[cfg(feature = "store")]
mod receive;
#[cfg(feature = "store")]
mod route;
#[cfg(feature = "store")]
mod settle;
#[cfg(feature = "store")]
mod watch;

#[cfg(feature = "store")]
pub use handoff::{Handoff, HandoffOptions, HandoffState};
pub use publish::{PublishOptions, publish};
#[cfg(feature = "store")]
pub use receive::{Fate, Handled, ReceiveOptions};
#[cfg(feature = "store")]
pub use watch::Watcher;
#[cfg(feature = "store")]
pub(crate) use {folder::check_writable, owner::disown, settle::Settled};
