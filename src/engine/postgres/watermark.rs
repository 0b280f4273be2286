//! The furthest point of the history that a handle has seen. A server that lacks it has lost records.

use std::sync::{Mutex, PoisonError};

use crate::engine::fork;

/// A record. Of two points, the later is the greater.
#[derive(Clone, Default, PartialEq, PartialOrd)]
pub(super) struct Point {
    /// When the history that holds it was last rebuilt, by the server's clock; 0 if never.
    pub restored_at: i64,
    /// 0 stands before the first record.
    pub seq: i64,
    pub hash: String,
}

impl Point {
    /// Whether a history that ends at `end`, and has `hash` under this point's number, has lost nothing.
    ///
    /// A restore may number records anew. Only one that came after this point explains a difference.
    pub fn leads_to(&self, end: &Point, hash: Option<&str>) -> bool {
        self.seq == 0 || hash == Some(&self.hash) || end.restored_at > self.restored_at
    }
}

#[derive(Default)]
pub(super) struct Watermark(Mutex<Point>);

impl Watermark {
    pub fn get(&self) -> Point {
        self.with(|point| point.clone())
    }

    pub fn raise(&self, seen: Point) {
        self.with(|point| {
            if seen > *point {
                *point = seen;
            }
        });
    }

    fn with<T>(&self, look: impl FnOnce(&mut Point) -> T) -> T {
        // A fork must not copy the lock while it is held.
        let _gate = fork::sockets();
        look(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
