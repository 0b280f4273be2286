//! Commands for a home, done in this process or in another that can be killed or given a full disk.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use parabiont::{Home, ShareOptions};
use serde_json::{Value, json};

use crate::rig::{Site, named, share_with};

/// Sets answers apart from what the test harness prints.
const ANSWER: &str = "answer: ";

/// Does `HOME NOW VERB ARGUMENTS`, and gives its `reason`, which may be `ok`, and its `value`.
pub fn obey(homes: &BTreeMap<String, Home>, command: &str) -> Value {
    let words: Vec<_> = command.split(' ').collect();
    let home = homes[words[0]].at(words[1].parse().unwrap());
    let result = match &words[2..] {
        ["share", name, notes, peers @ ..] => {
            let options = ShareOptions { for_seconds: Some(30 * 86_400), ..named(name, peers) };
            share_with(&home, notes, &options).map(|shares| json!(shares))
        }
        ["withdraw", name, peer @ ..] => {
            home.withdraw(name, peer.first().copied()).map(|shares| json!(shares))
        }
        ["sync"] => home.sync().map(|synced| json!(synced)),
        ["context"] => home.context(&Default::default()).map(|context| json!(context.text)),
        _ => panic!("no such command: {command}"),
    };
    match result {
        Ok(value) => json!({"reason": "ok", "value": value}),
        Err(error) => {
            json!({"reason": error.reason(), "value": error.detail("shares"), "message": error.message()})
        }
    }
}

/// This binary again, with every home of a site open.
pub struct Worker {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Worker {
    pub fn start(site: &Site) -> Self {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "worker::serve", "--ignored", "--nocapture"])
            .env("HOME_WORKER", "1")
            .current_dir(site.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut worker = Self { child, output };
        assert_eq!(worker.answer().unwrap(), "ready");
        worker
    }

    pub fn ask(&mut self, command: &str) -> Value {
        self.ask_with_room(libc::RLIM_INFINITY, command)
    }

    /// [`Self::ask`], while no file can be written past so many bytes.
    pub fn ask_with_room(&mut self, bytes: libc::rlim_t, command: &str) -> Value {
        self.send(bytes, command);
        self.answer().expect("the worker died")
    }

    /// Sends SIGKILL some time into a command, and gives its answer if it had one by then.
    pub fn kill_during(mut self, command: &str, after: Duration) -> Option<Value> {
        self.send(libc::RLIM_INFINITY, command);
        std::thread::sleep(after);
        self.child.kill().unwrap();
        self.answer()
    }

    fn send(&mut self, room: libc::rlim_t, command: &str) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{room} {command}\n").as_bytes()).unwrap();
    }

    fn answer(&mut self) -> Option<Value> {
        self.output.find_map(|line| serde_json::from_str(line.unwrap().split_once(ANSWER)?.1).ok())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
#[ignore = "the main function of the processes that other tests start"]
fn serve() {
    if std::env::var_os("HOME_WORKER").is_none() {
        return;
    }
    let folders = crate::rig::names(".".as_ref()).into_iter();
    let homes = folders.filter_map(|name| Some((name.clone(), Home::open(name).ok()?))).collect();
    println!("{ANSWER}\"ready\"");
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (room, command) = line.split_once(' ').unwrap();
        limit_files(room.parse().unwrap());
        println!("{ANSWER}{}", obey(&homes, command));
    }
}

/// Makes writes past an offset fail, as on a full disk.
fn limit_files(bytes: libc::rlim_t) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these calls take plain values, and a pointer to one that outlives them.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
        limit.rlim_cur = bytes.min(limit.rlim_max);
        assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limit), 0);
    }
}
