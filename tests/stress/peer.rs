//! Another process: this binary again, doing one command a line and answering each when it is done.
#![allow(unsafe_code)]

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use parabiont::{Erasure, Node, PublishOptions, Receiver, Store, publish};

use crate::common::NOW;
use crate::rig::*;

/// Sets answers apart from what the test harness prints.
const ANSWER: &str = "answer: ";
pub const NOBODY: u32 = 65534;

pub struct Peer {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    pub fn start(site: &Site) -> Self {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "peer::serve", "--ignored", "--nocapture"])
            .env("STRESS_PEER", "1")
            .current_dir(&site.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut peer = Self { child, output };
        assert_eq!(peer.answer().unwrap(), "ready");
        peer
    }

    pub fn send(&mut self, commands: &str) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{commands}\n").as_bytes()).unwrap();
    }

    /// The next answer, or nothing once the process has died.
    pub fn answer(&mut self) -> Option<String> {
        self.output.find_map(|line| Some(line.unwrap().split_once(ANSWER)?.1.to_owned()))
    }

    pub fn ask(&mut self, command: &str) -> String {
        self.send(command);
        self.answer().expect("the peer died")
    }

    #[track_caller]
    pub fn expect(&mut self, command: &str, answer: &str) {
        assert_eq!(self.ask(command), answer, "{command}");
    }

    /// Sends SIGKILL, and returns the answers that were not yet read.
    pub fn kill(mut self) -> Vec<String> {
        self.child.kill().unwrap();
        std::iter::from_fn(|| self.answer()).collect()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
#[ignore = "the main function of the processes that other tests start"]
fn serve() {
    if std::env::var_os("STRESS_PEER").is_none() {
        return;
    }
    // Their files are read now, while this process still may.
    let _ = (&*ISSUER, &*VERIFIER);
    let mut state = State::default();
    println!("{ANSWER}ready");
    for line in std::io::stdin().lines() {
        println!("{ANSWER}{}", state.obey(&line.unwrap()));
    }
}

#[derive(Default)]
struct State {
    store: Option<Store>,
    node: Option<Node>,
    /// A connection of some other program's.
    outsider: Option<rusqlite::Connection>,
}

impl State {
    fn obey(&mut self, command: &str) -> &'static str {
        let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
        let number = || rest.parse::<usize>().unwrap();
        let store = || self.store.as_ref().unwrap();
        let receiver = || Receiver::new(&VERIFIER, store());
        match verb {
            "open" => word(Store::open("bonds.db").map(|store| self.store = Some(store))),
            "create" => word(Store::create("bonds.db").map(|store| self.store = Some(store))),
            "close" => done(self.store.take()),
            "accept" => word(receiver().accept(envelope(number()))),
            "accept-stale" => word(receiver().accept(sized(number(), 5000, NOW + 1 - LEASE))),
            "renew" => word(receiver().accept(renewal(number()))),
            "read" => word(receiver().read(&id(number()))),
            "revoke" => word(store().revoke(&id(number()))),
            "revoke-and-tell" => {
                store().revoke(&id(number())).map(|done| done.erasure).map_or("failed", Erasure::as_str)
            }
            "prune" => word(store().at(NOW + 1).prune()),
            "list" => word(store().bonds(&Default::default())),
            "verify" => word(store().verify_history(None)),
            "publish" => word(publish(
                envelope(number()),
                "inbox",
                &PublishOptions { now: Some(NOW), ..Default::default() },
            )),
            "receive" => {
                let options = parabiont::ReceiveOptions { limit: rest.parse().ok(), ..Default::default() };
                let page = receiver().receive("inbox", &options);
                let first_error = |page: parabiont::Page<parabiont::Handled>| {
                    page.items
                        .into_iter()
                        .filter_map(|item| item.error)
                        .find(|error| error.reason().as_str() != "replay")
                };
                word(page.and_then(|page| first_error(page).map_or(Ok(()), Err)))
            }
            "start-node" => {
                word(Node::start(store(), &"node".parse().unwrap(), None).map(|node| self.node = Some(node)))
            }
            "sql" => {
                let outsider =
                    self.outsider.get_or_insert_with(|| rusqlite::Connection::open("bonds.db").unwrap());
                outsider.execute_batch(rest).map_or("failed", done)
            }
            "limit-files" => limit_files(rest.parse().unwrap_or(libc::RLIM_INFINITY)),
            "drop-root" => drop_root(),
            _ => panic!("no such command: {command}"),
        }
    }
}

fn done<T>(_: T) -> &'static str {
    "ok"
}

/// Makes writes past an offset fail, as on a full disk.
fn limit_files(bytes: libc::rlim_t) -> &'static str {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these calls take plain values, and a pointer to one that outlives them.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
        limit.rlim_cur = bytes.min(limit.rlim_max);
        assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limit), 0);
    }
    "ok"
}

pub fn is_root() -> bool {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

/// Root ignores file modes.
fn drop_root() -> &'static str {
    // SAFETY: these calls take plain values.
    assert!(!is_root() || unsafe { libc::setgid(NOBODY) == 0 && libc::setuid(NOBODY) == 0 });
    "ok"
}
