//! The connections of one handle, which its threads take in turn.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::session::Session;
use crate::engine::fork::{self, Sockets};

/// Each has places of its own, so that writers waiting for the lock never keep a reader out.
#[derive(Clone, Copy)]
pub(super) enum Lane {
    Readers,
    Writers,
}

const PLACES: [usize; 2] = [8, 2];

#[derive(Default)]
pub(super) struct Pool {
    state: Mutex<State>,
    moved: [Condvar; 2],
}

#[derive(Default)]
struct State {
    idle: Vec<Session>,
    /// Tickets in order of arrival. Those at the front have the places.
    queues: [VecDeque<u64>; 2],
    tickets: u64,
    generation: u64,
}

/// The right to use one connection. Dropping it puts the connection back.
pub(super) struct Place<'a> {
    pool: &'a Pool,
    lane: usize,
    ticket: u64,
    pub session: Option<Session>,
}

impl Pool {
    pub fn holding(session: Session) -> Self {
        Self { state: Mutex::new(State { idle: vec![session], ..State::default() }), ..Self::default() }
    }

    /// The state is locked only under the lock that holds off a fork, so no child inherits it locked.
    fn with<T>(&self, _: &Sockets, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.generation != fork::generation() {
            // The threads that were queueing did not come along.
            (state.generation, state.queues) = (fork::generation(), Default::default());
        }
        change(&mut state)
    }

    pub fn enter(&self, lane: Lane, patience: Duration) -> Option<Place<'_>> {
        let (lane, gate) = (lane as usize, fork::sockets());
        let ticket = self.with(&gate, |state| {
            state.tickets += 1;
            state.queues[lane].push_back(state.tickets);
            state.tickets
        });
        let must_wait = |_: &mut _| {
            let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            !state.queues[lane].iter().take(PLACES[lane]).any(|&placed| placed == ticket)
        };
        let (gate, wait) = self.moved[lane]
            .wait_timeout_while(gate, patience, must_wait)
            .unwrap_or_else(PoisonError::into_inner);
        let session = self.with(&gate, |state| state.idle.pop_if(|_| !wait.timed_out()));
        drop(gate);
        Some(Place { pool: self, lane, ticket, session }).filter(|_| !wait.timed_out())
    }
}

impl Place<'_> {
    /// Closes this connection and the idle ones, which have most likely met the same end.
    pub fn disconnect(&mut self) {
        self.session = None;
        let idle = self.pool.with(&fork::sockets(), |state| std::mem::take(&mut state.idle));
        drop(idle);
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let session = self.session.take().filter(Session::is_open);
        self.pool.with(&fork::sockets(), |state| {
            state.idle.extend(session);
            state.queues[self.lane].retain(|&ticket| ticket != self.ticket);
        });
        self.pool.moved[self.lane].notify_all();
    }
}
