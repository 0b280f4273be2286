//! The sender's screen for secrets and personal e-mail addresses. It judges a value and its place.

mod address;
mod assignment;
mod command;
mod finding;
mod literal;
mod name;
mod named;
mod pem;
mod random;
mod scan;
#[cfg(test)]
mod tests;
mod text;
mod token;
mod value;

pub(crate) use scan::{find, mask};
