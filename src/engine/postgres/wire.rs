//! A socket, and the loop that runs the driver's futures over it on the caller's thread.
//!
//! The blocking `postgres` client cannot give up on a silent server, panics when it is called from
//! async code, and brings an event queue that a fork would share. Its core, run here, does none of that.

use std::io::{self, ErrorKind, Read};
use std::net::ToSocketAddrs;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use socket2::{SockAddr, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::address::Host;
use super::socket::OwnSocket;

/// Keeps a router from forgetting an idle connection.
const KEEPALIVE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Wire(Arc<Shared>);

struct Shared {
    socket: OwnSocket,
    /// Whether the last write found the socket full.
    full: AtomicBool,
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

impl Wire {
    pub fn connect(host: &Host, limit: Duration) -> io::Result<Self> {
        let addresses = if host.is_folder() {
            vec![SockAddr::unix(format!("{}/.s.PGSQL.{}", host.name, host.port()))?]
        } else {
            (host.name.as_str(), host.port()).to_socket_addrs()?.map(SockAddr::from).collect()
        };
        let mut outcome = Err(ErrorKind::AddrNotAvailable.into());
        for address in &addresses {
            outcome = outcome.or_else(|_| Self::connect_to(address, limit));
        }
        outcome
    }

    fn connect_to(address: &SockAddr, limit: Duration) -> io::Result<Self> {
        let own = OwnSocket::new(address.domain())?;
        let socket = own.get()?;
        socket.connect_timeout(address, limit)?;
        socket.set_nonblocking(true)?;
        if !address.is_unix() {
            socket.set_tcp_nodelay(true)?;
            socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
        }
        Ok(Self(Arc::new(Shared { socket: own, full: AtomicBool::new(false) })))
    }

    /// Calls `step` until it is ready. Fails as timed out once the server has been silent for `limit`.
    pub fn run<T>(
        &self,
        limit: Duration,
        mut step: impl FnMut(&mut Context<'_>) -> Poll<T>,
    ) -> io::Result<T> {
        let woken = Arc::new(Woken(AtomicBool::new(false)));
        let waker = Waker::from(woken.clone());
        loop {
            match step(&mut Context::from_waker(&waker)) {
                Poll::Ready(value) => return Ok(value),
                Poll::Pending if woken.0.swap(false, Relaxed) => {}
                Poll::Pending => self.wait(Instant::now() + limit)?,
            }
        }
    }

    fn wait(&self, deadline: Instant) -> io::Result<()> {
        let events = if self.0.full.load(Relaxed) { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN };
        loop {
            let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now()));
            match poll(
                &mut [PollFd::new(self.0.socket.get()?, events)],
                Some(&left.map_err(io::Error::other)?),
            ) {
                Ok(0) => return Err(ErrorKind::TimedOut.into()),
                Err(rustix::io::Errno::INTR) => {}
                ready => return Ok(ready.map(drop)?),
            }
        }
    }
}

/// No waker is kept, because [`Wire::run`] itself waits on the socket.
fn pending_if_blocked<T>(result: io::Result<T>) -> Poll<io::Result<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
        result => Poll::Ready(result),
    }
}

impl AsyncRead for Wire {
    fn poll_read(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        // The room is zeroed for each read, and can be as large as the largest object so far.
        let room = buffer.initialize_unfilled_to(buffer.remaining().min(32 << 10));
        pending_if_blocked(self.0.socket.get()?.read(room)).map_ok(|count| buffer.advance(count))
    }
}

impl AsyncWrite for Wire {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        // SIGPIPE would kill a host written in C.
        let sent = pending_if_blocked(self.0.socket.get()?.send_with_flags(bytes, libc::MSG_NOSIGNAL));
        self.0.full.store(sent.is_pending(), Relaxed);
        sent
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
