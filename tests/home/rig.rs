//! Homes in a scratch folder, and short ways to say what their users do.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use parabiont::{Error, Home, InitOptions, ShareOptions, ShareState, ShareStatus, Status, TrustOptions};

pub use crate::common::{NOW, names, reason};

/// The lease of a new home's policy.
pub const HOUR: i64 = 3600;

pub const MONDAYS: &str = "We cut on Mondays.";
pub const FRIDAYS: &str = "We cut on Fridays.";

pub struct Site(tempfile::TempDir);

impl Site {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn home(&self, name: &str) -> Home {
        self.home_with(name, &InitOptions::default())
    }

    pub fn home_with(&self, name: &str, options: &InitOptions) -> Home {
        Home::init(self.path(name), options).unwrap().at(NOW)
    }

    pub fn file(&self, name: &str, text: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// A new home that trusts `other`, and that `other` trusts.
    pub fn peer_of(&self, other: &Home, name: &str) -> Home {
        let home = self.home(name);
        introduce(&home, other);
        home
    }
}

/// `planner` and `builder`, which trust each other.
pub fn pair() -> (Site, Home, Home) {
    let site = Site::new();
    let planner = site.home("planner");
    let builder = site.peer_of(&planner, "builder");
    (site, planner, builder)
}

/// The same, once `builder` has read [`MONDAYS`] as the share `plan`.
pub fn sharing_pair() -> (Site, Home, Home) {
    let (site, planner, builder) = pair();
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    assert!(text(&builder).contains(MONDAYS));
    (site, planner, builder)
}

pub fn trust(home: &Home, other: &Home) {
    home.trust(other.path().join("card.json"), &TrustOptions::default()).unwrap();
}

pub fn introduce(one: &Home, other: &Home) {
    trust(one, other);
    trust(other, one);
}

pub fn to(peers: &[&str]) -> ShareOptions {
    ShareOptions { to: peers.iter().map(|&peer| peer.into()).collect(), ..Default::default() }
}

pub fn named(name: &str, peers: &[&str]) -> ShareOptions {
    ShareOptions { name: Some(name.parse().unwrap()), ..to(peers) }
}

pub fn share(home: &Home, name: &str, notes: &str, peers: &[&str]) -> Result<Vec<ShareStatus>, Error> {
    share_with(home, notes, &named(name, peers))
}

pub fn share_with(home: &Home, notes: &str, options: &ShareOptions) -> Result<Vec<ShareStatus>, Error> {
    home.approve_all(&home.propose_notes(notes, options)?.id)
}

#[track_caller]
pub fn text(home: &Home) -> String {
    home.context(&Default::default()).unwrap().text
}

#[track_caller]
pub fn status(home: &Home) -> Status {
    home.status(&Default::default()).unwrap()
}

pub fn states(shares: &[ShareStatus]) -> Vec<ShareState> {
    shares.iter().map(|share| share.state).collect()
}

pub fn inbox(home: &Home) -> PathBuf {
    home.path().join("inbox")
}

/// The files that wait in a home's inbox.
pub fn arrived(home: &Home) -> Vec<PathBuf> {
    let visible = names(&inbox(home)).into_iter().filter(|name| !name.starts_with('.'));
    visible.map(|name| inbox(home).join(name)).filter(|path| path.is_file()).collect()
}

/// Leaves an empty folder where the inbox was, as unmounting does.
pub fn unmount(home: &Home) {
    fs::rename(inbox(home), home.path().join("unmounted")).unwrap();
    fs::create_dir(inbox(home)).unwrap();
}

pub fn mount(home: &Home) {
    fs::rename(home.path().join("unmounted"), inbox(home)).unwrap();
}

pub fn edit_policy(home: &Home, from: &str, to: &str) {
    let path = home.path().join("policy.yaml");
    let policy = fs::read_to_string(&path).unwrap();
    assert!(policy.contains(from), "{policy}");
    fs::write(path, policy.replace(from, to)).unwrap();
}

/// Each match of a pattern in the files under a folder, as `file:match`.
pub fn search(folder: &Path, pattern: &str) -> Vec<String> {
    // Closing a store's file in this process would drop SQLite's locks on it.
    let grep = Command::new("grep").args(["-roaE", pattern]).arg(folder).output().unwrap();
    assert_ne!(grep.status.code(), Some(2), "{grep:?}");
    String::from_utf8(grep.stdout).unwrap().lines().map(Into::into).collect()
}

#[track_caller]
pub fn assert_erased(text: &str, homes: &[&Home]) {
    for home in homes {
        assert_eq!(search(home.path(), text), [""; 0]);
    }
}

#[track_caller]
pub fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, reason: &str, parts: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.reason().as_str(), reason, "{error}");
    assert!(parts.iter().all(|part| error.message().contains(part)), "{error}");
}
