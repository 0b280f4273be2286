//! Stores on the shared test server, and the programs that look at them from outside.

use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use parabiont::{BondId, Receiver, Store};

use crate::common::{NOW, pack, verifier_at};

fn variable(name: &str) -> String {
    std::env::var(name).expect("run this through tests/postgres/server")
}

pub fn program(name: &str) -> Command {
    Command::new(Path::new(&variable("PARABIONT_TEST_POSTGRES_BIN")).join(name))
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

pub fn parabiont(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_parabiont")).args(arguments).output().unwrap()
}

/// The URL of a store that has not been made yet.
pub fn new_url() -> String {
    format!("{}?store=test-{}", variable("PARABIONT_TEST_POSTGRES"), BondId::random().unwrap())
}

pub fn schema(url: &str) -> String {
    format!("\"parabiont_{}\"", url.split_once("store=").map_or("default", |(_, name)| name))
}

/// A `psql` that runs `statements` in the schema of the store at `url`.
pub fn psql(url: &str, statements: &str) -> Command {
    let mut psql = program("psql");
    psql.args(["-XqAt", "-c", &format!("SET search_path = {}", schema(url)), "-c", statements]);
    psql.arg(url.split('?').next().unwrap());
    psql
}

#[track_caller]
pub fn sql(url: &str, statements: &str) -> String {
    succeed(&mut psql(url, statements))
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn create(url: &str) -> Store {
    Store::create(url).unwrap().at(NOW)
}

pub fn open(url: &str) -> Store {
    Store::open(url).unwrap().at(NOW)
}

pub fn receiver(store: &Store) -> Receiver {
    Receiver::new(&verifier_at(NOW), store)
}

pub fn bond(store: &Store, text: &str) -> BondId {
    receiver(store).accept(pack(text).envelope).unwrap().bond_id.unwrap()
}

pub fn text(store: &Store, id: &BondId) -> parabiont::Result<String> {
    receiver(store).read(id).map(|capsule| capsule.state()[0].text.to_string())
}

pub fn export(store: &Store) -> String {
    let mut lines = Vec::new();
    store.export_history(&mut lines).unwrap();
    String::from_utf8(lines).unwrap()
}
