//! The decisions that need keys and policy as well as the store.

mod accept;
mod acceptance;
mod arrival;
mod capsule;
mod demand;
mod examine;
mod handle;
mod missed;
mod read;
mod relationships;
mod sender;
mod statement;
mod triage;

pub use accept::AcceptOptions;
pub(crate) use accept::{BATCH_BYTES, BATCH_OBJECTS};
pub use acceptance::Decision;
pub(crate) use acceptance::{Acceptance, Refused};
pub(crate) use arrival::Arrival;
pub(crate) use demand::Demand;
pub use handle::Receiver;
pub use read::{HandOverOptions, Handover};
