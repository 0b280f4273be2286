//! Lost stores, homes that are moved or made anew, and forgotten options.

use std::fs;

use parabiont::{Home, Reason, ShareOptions, Store, TrustOptions};

use crate::rig::*;

/// Two homes that share [`MONDAYS`] by the system's clock, which is the one that a restore goes by.
fn sharing_now() -> (Site, Home, Home) {
    let (site, ..) = pair();
    let [planner, builder] = ["planner", "builder"].map(|name| Home::open(site.path(name)).unwrap());
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    assert!(text(&builder).contains(MONDAYS));
    (site, planner, builder)
}

fn lose_and_restore(site: &Site, home: Home) -> Home {
    let path = home.path().to_owned();
    drop(home);
    for name in names(&path).into_iter().filter(|name| name.starts_with("store.db")) {
        fs::remove_file(path.join(name)).unwrap();
    }
    Store::open(site.path("backup.db")).unwrap().restore_to(path.join("store.db")).unwrap();
    Home::open(path).unwrap()
}

#[test]
fn an_update_from_a_restored_sender_replaces_those_that_it_has_forgotten() {
    let (site, planner, builder) = sharing_now();
    planner.store().backup(site.path("backup.db")).unwrap();
    for number in 0..20 {
        share(&planner, "plan", &format!("Draft number {number}."), &[]).unwrap();
    }
    share(&lose_and_restore(&site, planner), "plan", FRIDAYS, &[]).unwrap();
    assert!(text(&builder).contains(FRIDAYS) && !text(&builder).contains("Draft"));
}

#[test]
fn a_restored_sender_does_not_vouch_for_a_withdrawal_until_what_it_has_forgotten_has_lapsed() {
    let (site, planner, builder) = sharing_now();
    planner.store().backup(site.path("backup.db")).unwrap();
    planner.withdraw("plan", None).unwrap();
    let lapses_at = share(&planner, "plan", FRIDAYS, &["builder"]).unwrap()[0].lapses_at;

    let planner = lose_and_restore(&site, planner);
    assert_eq!(reason(planner.withdraw("plan", None)), Reason::Undelivered);
    let later = lapses_at + 600;
    planner.at(later).withdraw("plan", None).unwrap();
    assert_eq!(text(&builder.at(later)), "");
}

#[test]
fn a_restored_receiver_reads_only_what_has_been_renewed_since() {
    let (site, planner, builder) = sharing_now();
    let renewal_due = share(&planner, "other", FRIDAYS, &["builder"]).unwrap()[0].lapses_at - HOUR / 2;
    text(&builder);
    builder.store().backup(site.path("backup.db")).unwrap();
    planner.withdraw("plan", None).unwrap();
    assert!(!text(&builder).contains(MONDAYS));

    let builder = lose_and_restore(&site, builder);
    assert_eq!(text(&builder), "");
    planner.at(renewal_due).sync().unwrap();
    let read = text(&builder.at(renewal_due));
    assert!(read.contains(FRIDAYS) && !read.contains(MONDAYS));
}

#[test]
fn trusting_a_sender_that_was_made_anew_erases_what_nobody_could_withdraw() {
    let (site, planner, builder) = sharing_pair();
    drop(planner);
    fs::remove_dir_all(site.path("planner")).unwrap();
    let rotate = TrustOptions { rotate: true, ..Default::default() };
    builder.trust(site.home("planner").path(), &rotate).unwrap();
    assert_eq!(text(&builder), "");
    assert_eq!(search(builder.path(), "Mondays"), [""; 0]);
}

#[test]
fn trusting_a_peer_that_has_moved_delivers_the_withdrawal_that_waits() {
    let (site, planner, builder) = sharing_pair();
    drop(builder);
    fs::rename(site.path("builder"), site.path("moved")).unwrap();
    assert_eq!(reason(planner.withdraw("plan", None)), Reason::Undelivered);
    let moved = Home::open(site.path("moved")).unwrap().at(NOW);
    assert!(text(&moved).contains(MONDAYS));
    trust(&planner, &moved);
    assert_eq!(text(&moved), "");
}

#[test]
fn a_withdrawal_from_a_stranger_clears_its_refused_files() {
    let site = Site::new();
    let (planner, builder) = (site.home("planner"), site.home("builder"));
    trust(&planner, &builder);
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    builder.sync().unwrap();
    assert_eq!(search(builder.path(), "Mondays").len(), 1);
    planner.withdraw("plan", None).unwrap();
    builder.sync().unwrap();
    assert_eq!(search(builder.path(), "Mondays"), [""; 0]);
}

#[test]
fn an_update_keeps_the_topic_and_a_peer_that_would_get_nothing_is_an_error() {
    let (site, planner, builder) = pair();
    site.peer_of(&planner, "qa");
    for home in [&planner, &builder] {
        edit_policy(home, "[notes]", "[release]");
        status(home);
    }
    trust(&planner, &builder);
    let options = ShareOptions { topic: Some("release".parse().unwrap()), ..named("plan", &["builder"]) };
    share_with(&planner, MONDAYS, &options).unwrap();
    share(&planner, "plan", FRIDAYS, &[]).unwrap();
    assert!(text(&builder).contains(FRIDAYS));
    assert_eq!(reason(share(&planner, "plan", FRIDAYS, &["qa"])), Reason::NothingToPack);
}

#[test]
fn a_share_that_a_changed_policy_ends_is_reported_as_that() {
    let (_site, planner, _builder) = sharing_pair();
    edit_policy(&planner, "[notes]", "[note]");
    let synced = planner.sync().unwrap();
    assert_eq!((synced.renewed, synced.withdrawn), (0, 1));
    assert!(status(&planner).shares[0].to_string().contains("changed policy"));
}
