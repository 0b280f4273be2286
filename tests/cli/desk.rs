//! A scratch folder with keys, a policy and a packed envelope, in which commands are run.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::Value;

use crate::common::candidate_json;

pub const TRUST: &str = "--policy policy.yaml --public-key keys/issuer.pub.pem";
pub const RECEIVER: &str = "--policy policy.yaml --public-key keys/issuer.pub.pem --store bonds.db";
pub const SIGNING: &str = "--policy policy.yaml --private-key keys/issuer.pem";
pub const PACK: &str =
    "pack --candidate candidate.json --review review.json --policy policy.yaml --private-key keys/issuer.pem";

pub struct Desk(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("candidate.json", candidate_json(&["We cut on Mondays.", "The password is on the wall."]));
        for command in [
            "keygen keys",
            "policy init policy.yaml",
            "review candidate.json --approve item-0 item-1 --out review.json",
        ] {
            desk.json(0, command);
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        std::fs::create_dir(self.path(name)).unwrap();
        self.path(name)
    }

    /// The command, with its arguments split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_parabiont"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .env_remove("PARABIONT_HOME")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    pub fn feed(&self, arguments: &str, input: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that fails early may never read it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), stdout, stderr }
    }

    /// Runs on a terminal at which `keys` are typed, expects success, and returns what the person saw.
    #[track_caller]
    pub fn type_at(&self, arguments: &str, keys: &str) -> String {
        let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let terminal =
            rustix::fs::open(ptsname(&keyboard, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
        let child = self.command(arguments).stdin(terminal).spawn().unwrap();
        // The end of input follows, so that one question too many fails and does not wait.
        let mut keyboard = std::fs::File::from(keyboard);
        write!(keyboard, "{keys}\x04").unwrap();
        let output = child.wait_with_output().unwrap();
        let shown = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{shown}");
        shown
    }

    /// Runs with `--json`, and expects this exit code and exactly one object.
    #[track_caller]
    pub fn json(&self, code: i32, arguments: &str) -> Value {
        let ran = self.run(&format!("{arguments} --json"));
        assert_eq!(ran.code, code, "{arguments}: {ran:?}");
        let value: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(value.is_object());
        value
    }

    /// [`Self::json`], for one string of the result.
    #[track_caller]
    pub fn field(&self, code: i32, arguments: &str, key: &str) -> String {
        self.json(code, arguments)[key].as_str().unwrap().into()
    }

    /// Packs into `name`, and returns the bond's id.
    pub fn pack(&self, name: &str) -> String {
        self.field(0, &format!("{PACK} --out {name}"), "bond_id")
    }

    pub fn watch(&self, arguments: &str) -> Watcher {
        Watcher::of(&mut self.command(&format!("{arguments} --watch --json")))
    }
}

/// A command that runs with `--watch`, which is killed when dropped.
pub struct Watcher {
    child: Child,
    lines: BufReader<ChildStdout>,
}

impl Watcher {
    pub fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn next(&mut self) -> Value {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(Command::new("sh").arg("-c").arg(kill).status().unwrap().success());
    }

    /// Sends a signal, and returns the exit code.
    pub fn stop(mut self, signal: &str) -> Option<i32> {
        self.signal(signal);
        self.child.wait().unwrap().code()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
