//! A peer with a URL, to which the caller carries what waits. Nothing here opens a connection.

use parabiont::{Home, InitOptions, Reason, ShareState};

use crate::rig::*;

const URL: &str = "https://builder.example/a2a";

fn waiting_pair() -> (Site, Home, Home) {
    let site = Site::new();
    let planner = site.home("planner");
    let builder = site.home_with("builder", &InitOptions { address: Some(URL.into()), ..Default::default() });
    introduce(&planner, &builder);
    assert_eq!(states(&share(&planner, "plan", MONDAYS, &["builder"]).unwrap()), [ShareState::Waiting]);
    (site, planner, builder)
}

fn carry(planner: &Home, builder: &Home) {
    for outgoing in planner.outgoing().unwrap() {
        assert_eq!(outgoing.address, URL);
        builder.accept(&outgoing.objects[0]).unwrap();
        planner.delivered(&outgoing.id, None).unwrap();
    }
    assert!(planner.outgoing().unwrap().is_empty());
}

#[test]
fn a_share_its_renewal_and_its_withdrawal_are_carried() {
    let (_site, planner, builder) = waiting_pair();
    carry(&planner, &builder);
    assert_eq!(states(&status(&planner).shares), [ShareState::Delivered]);
    let (planner, builder) = (planner.at(NOW + HOUR), builder.at(NOW + HOUR));
    planner.sync().unwrap();
    carry(&planner, &builder);
    assert!(text(&builder).contains(MONDAYS));

    assert_eq!(reason(planner.withdraw("plan", None)), Reason::Undelivered);
    carry(&planner, &builder);
    assert_eq!(states(&planner.withdraw("plan", None).unwrap()), [ShareState::Withdrawn]);
    assert_erased(MONDAYS, &[&planner, &builder]);
}

#[test]
fn a_failed_delivery_shows_and_goes_on_waiting() {
    let (_site, planner, builder) = waiting_pair();
    planner.delivered(&planner.outgoing().unwrap()[0].id, Some("503")).unwrap();
    assert!(status(&planner).shares[0].problem.as_ref().unwrap().contains("503"));
    carry(&planner, &builder);
    assert_eq!(status(&planner).shares[0].problem, None);
}

#[test]
fn a_late_answer_about_the_text_does_not_count_for_its_withdrawal() {
    let (_site, planner, builder) = waiting_pair();
    let slow = planner.outgoing().unwrap().remove(0);
    planner.withdraw("plan", None).unwrap_err();
    planner.delivered(&slow.id, None).unwrap();
    assert_eq!(states(&status(&planner).shares), [ShareState::Withdrawing]);
    carry(&planner, &builder);
    assert_eq!(reason(builder.accept(&slow.objects[0])), Reason::Revoked);
}

#[test]
fn text_that_waits_does_not_leave_once_the_policy_forbids_it() {
    let (_site, planner, _builder) = waiting_pair();
    edit_policy(&planner, "[notes]", "[release]");
    assert!(planner.outgoing().unwrap().is_empty());
}

#[test]
fn a_share_that_nothing_carries_will_lapse() {
    let (_site, planner, builder) = waiting_pair();
    carry(&planner, &builder);
    let lapses_at = status(&planner).shares[0].lapses_at;
    planner.at(NOW + HOUR / 2).sync().unwrap();
    let waiting = status(&planner.at(NOW + HOUR / 2)).shares.remove(0);
    assert_eq!((waiting.state, waiting.lapses_at), (ShareState::Waiting, lapses_at));
    planner.at(NOW + HOUR).sync().unwrap();
    assert!(status(&planner.at(NOW + HOUR)).shares[0].will_lapse);
}
