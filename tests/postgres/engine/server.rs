//! A server of a test's own, to restart, stop or configure.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::support::{program, sql, succeed};

const NOBODY: u32 = 65534;

/// Below the range from which the system picks ports, so that it stays free over a restart.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| 10_000 + (getrandom::u32().unwrap() % 10_000) as u16);
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

pub struct Server {
    folder: TempDir,
    pub port: u16,
}

impl Server {
    pub fn start(settings: &str) -> Self {
        let server = Self::new();
        server.configure(settings);
        server.control(&["start"]);
        server
    }

    /// One that has not been started.
    pub fn new() -> Self {
        let server = Self::empty();
        succeed(server.as_owner(program("initdb")).args(["-NU", "agent", "-EUTF8", "--no-locale", "data"]));
        server
    }

    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // The server refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            chown(folder.path(), Some(NOBODY), None).unwrap();
        }
        Self { folder, port: free_port() }
    }

    pub fn standby(&self) -> Self {
        let standby = Self::empty();
        let mut copy = standby.as_owner(program("pg_basebackup"));
        succeed(copy.args(["-NR", "-cfast", "-Ddata", "-d", &self.url()]));
        standby.configure("");
        standby.control(&["start"]);
        standby
    }

    pub fn url(&self) -> String {
        format!("postgres://agent@127.0.0.1:{}/postgres", self.port)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn as_owner(&self, mut command: Command) -> Command {
        command.uid(self.folder.path().metadata().unwrap().uid()).current_dir(self.folder.path());
        command
    }

    pub fn configure(&self, settings: &str) {
        let (path, folder) = (self.path("data/postgresql.conf"), self.folder.path().display());
        // A crash of the server alone loses nothing that it has written, synced or not.
        let base = format!("fsync = off\nlisten_addresses = '127.0.0.1'\nport = {}", self.port);
        fs::write(&path, format!("{base}\nunix_socket_directories = '{folder}'\n{settings}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }

    fn pg_ctl(&self, arguments: &[&str]) -> Command {
        let mut command = self.as_owner(program("pg_ctl"));
        command.args(["-Ddata", "-llog", "-mimmediate"]).args(arguments);
        command
    }

    /// Runs `pg_ctl`. A stop or restart is a crash, which loses whatever the server had not written.
    pub fn control(&self, arguments: &[&str]) {
        succeed(&mut self.pg_ctl(arguments));
    }

    /// Stops the server and the library's sessions with SIGSTOP, until the result is dropped.
    pub fn freeze(&self) -> Frozen {
        let sessions =
            sql(&self.url(), "SELECT pid FROM pg_stat_activity WHERE application_name = 'parabiont'");
        let main = fs::read_to_string(self.path("data/postmaster.pid")).unwrap();
        let frozen = Frozen(main.lines().take(1).chain(sessions.lines()).map(Into::into).collect());
        succeed(&mut frozen.signal("-STOP"));
        frozen
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.pg_ctl(&["stop"]).output();
    }
}

pub struct Frozen(Vec<String>);

impl Frozen {
    fn signal(&self, signal: &str) -> Command {
        let mut kill = Command::new("sh");
        kill.args(["-c", "kill \"$@\"", "kill", signal]).args(&self.0);
        kill
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = self.signal("-CONT").output();
    }
}
