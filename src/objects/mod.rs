//! The wire types. Reading one checks its form and nothing else: see `verifier` for trust.

mod any;
mod attestation;
mod capsule;
mod carried;
mod envelope;
mod fresh;
mod inspect;
mod notice;
mod notification;
mod parcel;
mod receipt;
mod relationship;
mod schema;
mod signed;
mod surface;

pub(crate) use any::SignedObject;
pub(crate) use attestation::{Attestation, Runtime};
pub(crate) use capsule::{CAPSULE_VERSION, Claims};
pub(crate) use carried::Carried;
pub(crate) use envelope::Envelope;
#[cfg(feature = "store")]
pub(crate) use envelope::Lease;
pub(crate) use fresh::check_fresh;
pub use inspect::{Inspection, inspect};
pub(crate) use notice::Notice;
pub use notification::{Notification, NotificationMetadata};
pub(crate) use parcel::{Descent, Manifest, Member, Parcel};
pub use receipt::{Head, Receipt, Verdict};
pub use relationship::Scope;
pub(crate) use relationship::{Ending, Relationship};
pub use schema::{SchemaKind, schema};
pub use signed::ObjectType;
pub(crate) use signed::{Body, Signed};
pub use surface::{Surface, SurfaceParts};
