//! What `status` answers.

use parabiont::{ContextOptions, Home, Reason, StatusOptions};

use crate::rig::*;

fn will_lapse(home: &Home, now: i64) -> bool {
    status(&home.at(now)).shares[0].will_lapse
}

#[test]
fn a_share_will_lapse_unless_something_renews_it() {
    let (_site, planner, _builder) = sharing_pair();
    assert!(will_lapse(&planner, NOW));
    planner.sync().unwrap();
    assert!(!will_lapse(&planner, NOW + 60));
    assert!(will_lapse(&planner, NOW + HOUR / 2));

    edit_policy(&planner, "3600 ", "soon ");
    planner.at(NOW + 60).sync().unwrap_err();
    assert!(will_lapse(&planner, NOW + 60));
}

#[test]
fn a_failed_sync_is_a_problem_until_one_succeeds() {
    let (_site, planner, builder) = sharing_pair();
    let planner = planner.at(NOW + HOUR / 2);
    unmount(&builder);
    planner.sync().unwrap_err();
    let down = status(&planner);
    assert!(down.problems[0].contains("builder") && down.peers[0].problem.is_some());
    assert!(down.shares[0].will_lapse && down.shares[0].problem.is_some());
    assert!(status(&builder).problems[0].contains("inbox"));

    mount(&builder);
    planner.sync().unwrap();
    let up = status(&planner);
    assert_eq!((up.problems.len(), up.synced_at, up.shares[0].will_lapse), (0, planner.clock(), false));
}

#[test]
fn refusals_are_one_list_by_time_or_reason() {
    let (site, planner, builder) = pair();
    let stranger = site.home("stranger");
    trust(&stranger, &builder);
    share(&stranger, "plan", MONDAYS, &["builder"]).unwrap();
    builder.sync().unwrap();
    share(&planner.at(NOW - 2 * HOUR), "plan", FRIDAYS, &["builder"]).unwrap();
    let refused = |reason, within_seconds| {
        let options = StatusOptions { reason, within_seconds, ..Default::default() };
        let list = builder.at(NOW + 100).status(&options).unwrap().refused;
        assert!(list.iter().all(|refused| refused.file.is_some()));
        Vec::from_iter(list.iter().map(|refused| refused.reason))
    };
    assert_eq!(refused(None, None), [Reason::Expired, Reason::BadSignature]);
    assert_eq!(refused(Some(Reason::BadSignature), None), [Reason::BadSignature]);
    assert_eq!(refused(None, Some(50)), [Reason::Expired]);
}

#[test]
fn it_says_what_a_consumer_holds_and_whether_that_is_current() {
    let (_site, planner, builder) = pair();
    share(&planner, "plan", "# Release plan\n\nWe cut on Mondays.", &["builder"]).unwrap();
    let held_by = |consumer: &str| {
        builder.status(&StatusOptions { consumer: Some(consumer.into()), ..Default::default() }).unwrap().held
    };
    assert!(status(&builder).held[0].used_by.is_empty());
    builder.context(&ContextOptions { consumer: Some("coder".into()), ..Default::default() }).unwrap();
    let held = held_by("coder").remove(0);
    assert_eq!((held.sender.as_str(), &*held.heading), ("planner", "Release plan"));
    assert!(held.used_by[0].is_current && held_by("linter").is_empty());
    share(&planner, "plan", FRIDAYS, &[]).unwrap();
    assert!(!held_by("coder")[0].used_by[0].is_current);
}

#[test]
fn it_says_what_waits() {
    let (_site, planner, builder) = pair();
    share(&planner.at(NOW + 100), "plan", MONDAYS, &["builder"]).unwrap();
    let draft = builder.propose_notes(FRIDAYS, &named("report", &["planner"])).unwrap();
    let waiting = status(&builder);
    assert_eq!((waiting.early, &waiting.drafts[0].id), (1, &draft.id));
}

#[test]
fn nothing_of_an_untrusted_peer_is_reported_as_lapsed() {
    let (_site, _planner, builder) = sharing_pair();
    let builder = builder.at(NOW + HOUR);
    builder.sync().unwrap();
    assert_eq!(status(&builder).lapsed.len(), 1);
    builder.untrust("planner").unwrap();
    assert!(status(&builder).lapsed.is_empty());
}
