//! A sender's handoff windows, and the folders that its lines have gone to.

use super::chain::Ledger;
use super::fact::{Fact, Route, Window};
use super::subject::Subject;
use crate::context::BondId;
use crate::error::Result;

/// How far a handoff has come.
pub(crate) enum WindowState {
    Open(Window),
    FellBack(Window),
}

impl Ledger<'_> {
    /// The latest window of the object with this name.
    pub fn window(&mut self, name: &str) -> Result<Option<WindowState>> {
        Ok(match self.fact(Subject::window(name))? {
            Some(Fact::WindowOpened(window)) => Some(WindowState::Open(window)),
            Some(Fact::FellBack { window, .. }) => Some(WindowState::FellBack(window)),
            _ => None,
        })
    }

    /// A line's route, which is empty until its first handoff.
    pub fn route(&mut self, line: BondId) -> Result<Route> {
        Ok(match self.fact(Subject::route(&line.tag()))? {
            Some(Fact::Routed(route)) => route,
            _ => Route {
                line,
                tag: Some(line.tag()),
                holders: Vec::new(),
                abandoned: Vec::new(),
                withdrawn: false,
            },
        })
    }
}
