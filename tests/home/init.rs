//! Making a home, and finding it again.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use parabiont::{Home, InitOptions, Reason};

use crate::rig::*;

fn at_address(address: impl AsRef<std::path::Path>) -> InitOptions {
    InitOptions { address: Some(address.as_ref().to_str().unwrap().into()), ..Default::default() }
}

#[test]
fn a_new_home_is_private_and_hidden_from_git() {
    let site = Site::new();
    let home = site.home("Build Agent");
    assert_eq!(home.name().as_str(), "build-agent");
    let mode = |name: &str| home.path().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(""), mode("key.pem")), (0o700, 0o600));
    assert_eq!(fs::read_to_string(home.path().join(".gitignore")).unwrap(), "*\n");
    assert!(!fs::read_to_string(home.path().join("card.json")).unwrap().contains("PRIVATE"));
    assert_eq!(text(&home), "");
}

#[test]
fn a_second_init_changes_nothing() {
    let (site, _planner, builder) = sharing_pair();
    let before = (status(&builder).fingerprint, text(&builder));
    let again = site.home("builder");
    assert_eq!((status(&again).fingerprint, text(&again)), before);
    let renamed = InitOptions { name: Some("other".parse().unwrap()), ..Default::default() };
    assert_says(Home::init(builder.path(), &renamed), "file-unusable", &["a home already"]);
}

#[test]
fn inits_that_race_make_one_home() {
    let site = Site::new();
    for name in ["one", "two", "three", "four"] {
        let keys = std::thread::scope(|scope| {
            let inits = [(); 3].map(|()| scope.spawn(|| status(&site.home(name)).fingerprint));
            inits.map(|init| init.join().unwrap())
        });
        assert_eq!(keys, [keys[0]; 3]);
    }
}

#[test]
fn a_folder_with_other_files_is_left_alone() {
    let site = Site::new();
    site.file("project/README.md", "Ours.");
    assert_says(Home::init(site.path("project"), &Default::default()), "file-unusable", &["other files"]);
    assert_eq!(names(&site.path("project")), ["README.md"]);
    assert_eq!(reason(Home::open(site.path("project"))), Reason::HomeAbsent);
}

#[test]
fn a_moved_home_is_reached_once_its_card_is_trusted_again() {
    let (site, planner, builder) = sharing_pair();
    drop(builder);
    fs::rename(site.path("builder"), site.path("moved")).unwrap();
    let moved = Home::open(site.path("moved")).unwrap().at(NOW);
    assert!(text(&moved).contains(MONDAYS));

    assert_says(planner.withdraw("plan", None), "undelivered", &["trust its card again"]);
    trust(&planner, &moved);
    planner.sync().unwrap();
    assert_eq!(text(&moved), "");
}

#[test]
fn a_copied_home_takes_its_inbox_only_after_init() {
    let (site, _planner, builder) = sharing_pair();
    assert!(
        Command::new("cp").arg("-a").arg(builder.path()).arg(site.path("copy")).status().unwrap().success()
    );
    let copy = Home::open(site.path("copy")).unwrap().at(NOW);
    assert_says(copy.context(&Default::default()), "other-store", &["parabiont init"]);
    assert!(status(&site.home("copy")).problems.is_empty());
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn an_address_becomes_the_inbox_of_one_home() {
    let site = Site::new();
    let (planner, builder) =
        (site.home("planner"), site.home_with("builder", &at_address(site.path("drop"))));
    introduce(&planner, &builder);
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    assert_eq!(search(&site.path("drop"), MONDAYS).len(), 1);
    assert!(text(&builder).contains(MONDAYS));

    let taken = Home::init(site.path("tester"), &at_address(site.path("drop")));
    assert_says(taken, "folder-unavailable", &["another home's"]);
    assert_eq!(status(&site.home("tester")).address, site.path("tester/inbox").to_str().unwrap());
    assert_eq!(reason(Home::init(site.path("other"), &at_address("ftp://host/x"))), Reason::ArgumentInvalid);
}

#[test]
fn a_home_is_not_its_own_inbox() {
    let site = Site::new();
    for address in ["builder", "builder/", "builder/inbox/.."] {
        let made = Home::init(site.path("builder"), &at_address(site.path(address)));
        assert_eq!(reason(made), Reason::ArgumentInvalid, "{address}");
    }
}

#[test]
fn a_folder_in_use_does_not_become_an_inbox() {
    let site = Site::new();
    site.file("project/README.md", "Ours.");
    let made = Home::init(site.path("builder"), &at_address(site.path("project")));
    assert_says(made, "argument-invalid", &["address", "other files"]);
    assert_eq!(names(&site.path("project")), ["README.md"]);
}

#[test]
fn a_lost_store_is_never_made_anew() {
    let site = Site::new();
    drop(site.home("builder"));
    fs::remove_file(site.path("builder/store.db")).unwrap();
    assert!(Home::init(site.path("builder"), &Default::default()).is_err());
    assert!(!site.path("builder/store.db").exists());
}
