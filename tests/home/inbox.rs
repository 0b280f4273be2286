//! A read misses nothing that has been delivered, whatever state the inbox is in.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use parabiont::{Home, Reason};

use crate::rig::*;
use crate::worker::Worker;

/// Claims the file that has arrived, as a process does that is about to decide it. Dropping the lock ends that.
fn claim_arrival(home: &Home) -> (PathBuf, File) {
    let claim = inbox(home).join(".claim-0123456789abcdef");
    fs::create_dir(&claim).unwrap();
    let lock = File::open(&claim).unwrap();
    lock.lock().unwrap();
    fs::rename(&arrived(home)[0], claim.join("claimed")).unwrap();
    (claim.join("claimed"), lock)
}

#[test]
fn a_notice_that_another_process_has_claimed_counts() {
    let (_site, planner, builder) = sharing_pair();
    planner.withdraw("plan", None).unwrap();
    let (claimed, _lock) = claim_arrival(&builder);
    assert_eq!(text(&builder), "");
    assert!(claimed.exists());
}

#[test]
fn a_read_waits_for_a_busy_store_to_record_a_claimed_update() {
    let (_site, planner, builder) = sharing_pair();
    share(&planner.at(NOW + 1000), "plan", FRIDAYS, &[]).unwrap();
    let _claim = claim_arrival(&builder);

    let writer = rusqlite::Connection::open(builder.path().join("store.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(text(&builder), ""));
        std::thread::sleep(Duration::from_secs(1));
        writer.execute_batch("ROLLBACK").unwrap();
    });
}

#[test]
fn an_inbox_that_is_missing_or_unmounted_fails_the_read() {
    let (_site, _planner, builder) = sharing_pair();
    unmount(&builder);
    assert_says(builder.context(&Default::default()), "folder-unavailable", &["mount it"]);
    fs::remove_dir(inbox(&builder)).unwrap();
    assert_eq!(reason(builder.context(&Default::default())), Reason::FolderUnavailable);
    mount(&builder);
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn a_withdrawal_that_was_lost_with_the_inbox_still_holds() {
    let (site, planner, builder) = sharing_pair();
    share(&planner, "kept", FRIDAYS, &["builder"]).unwrap();
    planner.withdraw("plan", None).unwrap();
    fs::remove_dir_all(inbox(&builder)).unwrap();
    assert_eq!(text(&site.home("builder")), "");
    assert_erased(MONDAYS, &[&builder]);
    planner.at(NOW + HOUR / 3).sync().unwrap();
    assert!(text(&builder.at(NOW + HOUR / 3)).contains(FRIDAYS));
}

#[test]
fn a_stray_file_moves_aside_once_nobody_is_writing_it() {
    let (site, _planner, builder) = sharing_pair();
    let strays = [("notes.txt", "Hello."), ("data.json", "{}"), ("empty", "")];
    let files = strays.map(|(name, text)| site.file(&format!("builder/inbox/{name}"), text));
    assert!(text(&builder).contains(MONDAYS));
    assert_eq!(arrived(&builder).len(), 3);
    for file in files {
        File::open(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(120)).unwrap();
    }
    assert!(text(&builder).contains(MONDAYS));
    assert_eq!(names(&inbox(&builder).join("stray")), ["data.json", "empty", "notes.txt"]);
}

#[test]
fn a_refusal_that_cannot_be_set_aside_does_not_stop_the_read() {
    let (site, _planner, builder) = sharing_pair();
    std::os::unix::fs::symlink("nowhere", inbox(&builder).join("refused")).unwrap();
    let stranger = site.home("stranger");
    trust(&stranger, &builder);
    share(&stranger, "plan", FRIDAYS, &["builder"]).unwrap();
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn an_early_update_retires_the_old_text_and_is_read_in_its_time() {
    for ahead in [100, 1000] {
        let (_site, planner, builder) = sharing_pair();
        share(&planner.at(NOW + ahead), "plan", FRIDAYS, &[]).unwrap();
        assert_eq!(text(&builder), "");
        assert_erased(MONDAYS, &[&planner, &builder]);
        assert!(text(&builder.at(NOW + ahead)).contains(FRIDAYS));
    }
}

#[test]
fn an_update_that_has_lapsed_retires_the_old_text_and_is_deleted() {
    let (_site, planner, builder) = sharing_pair();
    share(&planner.at(NOW - 2 * HOUR), "plan", FRIDAYS, &[]).unwrap();
    assert_eq!(text(&builder), "");
    assert_erased("We cut", &[&builder]);
}

#[test]
fn half_a_file_from_a_sender_that_was_killed_goes_with_its_share() {
    let (_site, planner, builder) = pair();
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    let file = &arrived(&builder)[0];
    let bytes = fs::read(file).unwrap();
    let staged = format!(".staged-{}-a1B2c3", file.file_name().unwrap().display());
    fs::write(inbox(&builder).join(staged), &bytes[..bytes.len() - 20]).unwrap();
    assert!(text(&builder).contains(MONDAYS));
    planner.withdraw("plan", None).unwrap();
    assert_eq!(text(&builder), "");
    assert_erased(MONDAYS, &[&builder]);
}

#[test]
fn a_full_disk_fails_the_read_only_if_something_must_be_recorded() {
    let (site, planner, builder) = sharing_pair();
    share(&planner, "gone", FRIDAYS, &["builder"]).unwrap();
    planner.withdraw("gone", None).unwrap();
    let mut worker = Worker::start(&site);
    assert_eq!(worker.ask(&format!("builder {NOW} context"))["reason"], "ok");
    let mut read_when_full = || worker.ask_with_room(0, &format!("builder {NOW} context"))["reason"].take();

    planner.withdraw("gone", None).unwrap();
    assert_eq!(read_when_full(), "ok");
    share(&planner.at(NOW + 1000), "plan", FRIDAYS, &[]).unwrap();
    assert_eq!(read_when_full(), "store-unavailable");
    assert_eq!(text(&builder), "");
}
