//! A socket that stays with its process.

use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};

use socket2::{Domain, Socket, Type};

use crate::engine::fork::{generation, sockets};

/// A socket that only the process that made it can use.
pub(super) struct OwnSocket {
    socket: Option<Socket>,
    generation: u64,
}

impl OwnSocket {
    pub fn new(domain: Domain) -> io::Result<Self> {
        let mut open = sockets();
        let socket = Socket::new(domain, Type::STREAM, None)?;
        open.push(socket.as_raw_fd());
        Ok(Self { socket: Some(socket), generation: generation() })
    }

    pub fn get(&self) -> io::Result<&Socket> {
        self.socket
            .as_ref()
            .filter(|_| self.generation == generation())
            .ok_or(io::ErrorKind::NotConnected.into())
    }
}

impl Drop for OwnSocket {
    fn drop(&mut self) {
        let mut open = sockets();
        match self.socket.take() {
            Some(socket) if self.generation == generation() => open.retain(|&fd| fd != socket.as_raw_fd()),
            // The fork closed it, and its number may be another file's by now.
            inherited => _ = inherited.map(Socket::into_raw_fd),
        }
    }
}
