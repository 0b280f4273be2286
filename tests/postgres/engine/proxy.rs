//! A loopback proxy that interferes with the next write that passes through it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use super::support::wait_until;

#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Pass,
    /// Cuts the connection instead of delivering the changes.
    CutChanges,
    /// Cuts it instead of delivering the answer to COMMIT.
    CutAnswer,
    /// Holds the changes back, so that their writer keeps the lock.
    Stall,
    Stalling,
}

pub struct Proxy {
    /// The same store, through the proxy.
    pub url: String,
    plan: Arc<Mutex<Plan>>,
}

impl Proxy {
    pub fn to(url: &str) -> Self {
        let server = url.split(['@', '/']).nth(3).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url.replace(&server, &listener.local_addr().unwrap().to_string());
        let proxy = Self { url, plan: Arc::new(Mutex::new(Plan::Pass)) };
        let plan = proxy.plan.clone();
        thread::spawn(move || {
            for client in listener.incoming().map(Result::unwrap) {
                let server = TcpStream::connect(&server).unwrap();
                for ends in [[&client, &server], [&server, &client]] {
                    let ([from, to], plan) = (ends.map(|end| end.try_clone().unwrap()), plan.clone());
                    thread::spawn(move || relay(from, to, &plan));
                }
            }
        });
        proxy
    }

    pub fn plan(&self, plan: Plan) {
        *self.plan.lock().unwrap() = plan;
    }

    pub fn wait_for_stall(&self) {
        wait_until(|| *self.plan.lock().unwrap() == Plan::Stalling);
    }
}

fn relay(mut from: TcpStream, mut to: TcpStream, plan: &Mutex<Plan>) {
    to.set_nodelay(true).unwrap();
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let has = |bytes: &[u8]| memchr::memmem::find(&buffer[..count], bytes).is_some();
        // A client's queries start with a Parse or Bind message, and only changes hold records.
        let is_changes = matches!(buffer[0], b'P' | b'B') && has(b"\"kind\"");
        let mut now = plan.lock().unwrap();
        match *now {
            Plan::CutChanges if is_changes => {
                *now = Plan::Pass;
                break;
            }
            Plan::CutAnswer if has(b"C\0\0\0\x0bCOMMIT\0") => {
                *now = Plan::Pass;
                break;
            }
            Plan::Stall if is_changes => {
                *now = Plan::Stalling;
                drop(now);
                wait_until(|| *plan.lock().unwrap() != Plan::Stalling);
            }
            _ => drop(now),
        }
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    let _ = [from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both)];
}
