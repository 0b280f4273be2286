//! A new key, while shares are live.

use parabiont::{Home, Reason, TrustOptions};

use crate::rig::*;

fn trust_new_key(home: &Home, other: &Home) {
    home.trust(other.path(), &TrustOptions { rotate: true, ..Default::default() }).unwrap();
}

#[test]
fn live_shares_carry_on_and_the_old_key_goes() {
    let (_site, planner, builder) = sharing_pair();
    let (first, fingerprint) = (text(&builder), planner.rotate_key().unwrap());
    assert_eq!(text(&builder), first);
    assert_eq!(reason(builder.trust(planner.path(), &Default::default())), Reason::IssuerConflict);
    trust_new_key(&builder, &planner);
    assert_eq!(status(&builder).peers[0].fingerprint.unwrap(), fingerprint);
    for now in (NOW..NOW + 2 * HOUR).step_by(1000) {
        assert_eq!(text(&builder.at(now)), first);
        planner.at(now).sync().unwrap();
        assert_eq!(text(&builder.at(now)), first);
    }
    assert_eq!(names(&planner.path().join("old-keys")), [""; 0]);
}

#[test]
fn an_update_reaches_a_peer_that_knows_only_the_old_key() {
    let (_site, planner, builder) = sharing_pair();
    planner.rotate_key().unwrap();
    share(&planner, "plan", FRIDAYS, &[]).unwrap();
    assert!(text(&builder).contains(FRIDAYS));
    assert_erased(MONDAYS, &[&planner, &builder]);
    trust_new_key(&builder, &planner);
    assert!(text(&builder).contains(FRIDAYS));
}

#[test]
fn a_withdrawal_reaches_a_peer_whichever_key_it_knows() {
    for rotations_trusted in 0..3 {
        let (_site, planner, builder) = sharing_pair();
        for rotation in 0..2 {
            planner.rotate_key().unwrap();
            if rotation < rotations_trusted {
                trust_new_key(&builder, &planner);
            }
        }
        assert!(text(&builder).contains(MONDAYS));
        planner.withdraw("plan", None).unwrap();
        assert_eq!(text(&builder), "");
        assert_erased(MONDAYS, &[&planner, &builder]);
        trust_new_key(&builder, &planner);
        assert_eq!(text(&builder), "");
    }
}

#[test]
fn a_peer_that_does_not_trust_the_new_key_loses_the_share_and_is_told_the_fix() {
    let (_site, planner, builder) = sharing_pair();
    planner.rotate_key().unwrap();
    let (planner, builder) = (planner.at(NOW + HOUR), builder.at(NOW + HOUR));
    planner.sync().unwrap();
    assert_eq!(text(&builder), "");
    assert!(status(&builder).refused.iter().any(|refused| refused.advice.contains("rotate")));
    trust_new_key(&builder, &planner);
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn a_peer_whose_clock_is_behind_gets_a_notice_under_the_old_key() {
    let (_site, planner, builder) = sharing_pair();
    let end = status(&planner).shares[0].lapses_at;
    planner.rotate_key().unwrap();
    planner.at(end).sync().unwrap();
    assert!(text(&builder.at(end - 20)).contains(MONDAYS));
    planner.at(end).withdraw("plan", None).unwrap();
    assert_eq!(text(&builder.at(end - 20)), "");
}

#[test]
fn a_peer_that_has_trusted_the_new_key_has_no_refusals_to_show() {
    let (_site, planner, builder) = sharing_pair();
    planner.rotate_key().unwrap();
    trust_new_key(&builder, &planner);
    planner.at(NOW + HOUR / 2).sync().unwrap();
    let options = parabiont::StatusOptions { within_seconds: Some(60), ..Default::default() };
    assert_eq!(builder.at(NOW + HOUR / 2).status(&options).unwrap().refused.len(), 0);
}
