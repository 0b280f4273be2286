//! A share lives for as long as it was approved, and only while something renews it.

use parabiont::{Reason, ShareOptions, ShareState};

use crate::rig::*;

fn lasting(seconds: u32) -> ShareOptions {
    ShareOptions { for_seconds: Some(seconds), ..named("plan", &["builder"]) }
}

#[test]
fn eight_hours_have_no_gap_and_the_same_bytes() {
    for skew in [-30, 0, 30] {
        let (_site, planner, builder) = sharing_pair();
        let (first, mut rng) = (text(&builder), fastrand::Rng::with_seed(8));
        let (mut now, mut renewals) = (NOW, 0);
        while now + skew < NOW + 8 * HOUR {
            // The worst moment for a gap is just before a sync.
            assert_eq!(text(&builder.at(now + skew)), first, "before the sync at {}", now - NOW);
            renewals += planner.at(now).sync().unwrap().renewed;
            assert_eq!(text(&builder.at(now + skew)), first, "after the sync at {}", now - NOW);
            now += rng.i64(1..=HOUR / 3);
        }
        assert!((11..=24).contains(&renewals), "{renewals}");
        assert_eq!(text(&builder.at(NOW + 8 * HOUR - 1)), first);

        for home in [&planner, &builder] {
            home.at(NOW + 8 * HOUR).sync().unwrap();
        }
        assert_eq!(text(&builder.at(NOW + 8 * HOUR)), "");
        assert_erased(MONDAYS, &[&planner, &builder]);
    }
}

#[test]
fn no_lease_outlasts_the_approval() {
    for seconds in [1, 90, 5000] {
        let (_site, planner, builder) = pair();
        let end = NOW + i64::from(seconds);
        assert_eq!(share_with(&planner, MONDAYS, &lasting(seconds)).unwrap()[0].ends_at, end);
        planner.at(end - 1).sync().unwrap();
        assert!(text(&builder.at(end - 1)).contains(MONDAYS));
        assert_eq!(planner.at(end).sync().unwrap().renewed, 0);
        assert_eq!(text(&builder.at(end)), "");
    }
}

#[test]
fn an_approval_lasts_from_a_second_to_thirty_days_and_an_update_keeps_its_length() {
    let (_site, planner, _builder) = pair();
    for seconds in [0, 30 * 86_400 + 1] {
        assert_eq!(reason(share_with(&planner, MONDAYS, &lasting(seconds))), Reason::ArgumentInvalid);
    }
    share_with(&planner, MONDAYS, &lasting(30 * 86_400)).unwrap();
    assert_eq!(share(&planner.at(NOW + 5), "plan", FRIDAYS, &[]).unwrap()[0].ends_at, NOW + 5 + 30 * 86_400);
}

#[test]
fn approving_the_same_text_for_less_time_shortens_it() {
    let (_site, planner, builder) = sharing_pair();
    share_with(&planner, MONDAYS, &lasting(60)).unwrap();
    assert_eq!(text(&builder.at(NOW + 60)), "");
}

#[test]
fn a_share_that_has_lapsed_comes_back_with_a_sync() {
    let (_site, planner, builder) = sharing_pair();
    let (first, planner, builder) = (text(&builder), planner.at(NOW + 2 * HOUR), builder.at(NOW + 2 * HOUR));
    assert_eq!(builder.sync().unwrap().erased, 1);
    assert_eq!(states(&status(&planner).shares), [ShareState::Lapsed]);
    planner.sync().unwrap();
    assert_eq!(text(&builder), first);
}

#[test]
fn a_share_from_a_clock_that_was_ahead_arrives_once_that_is_put_right() {
    let (_site, planner, builder) = pair();
    share(&planner.at(NOW + 5 * HOUR), "plan", MONDAYS, &["builder"]).unwrap();
    assert_eq!(text(&builder), "");
    planner.sync().unwrap();
    assert!(text(&builder).contains(MONDAYS));
    planner.withdraw("plan", None).unwrap();
    assert_eq!(text(&builder), "");
    assert_erased(MONDAYS, &[&planner, &builder]);
}
