//! Each side has its own policy, and tightening one needs nobody's agreement.

use parabiont::{Reason, ShareState};

use crate::rig::*;

const NOTES: &str = r#"{"items": [
    {"id": "cut", "kind": "fact", "topic": "notes", "text": "We cut on Mondays."},
    {"id": "tag", "kind": "task", "topic": "notes", "text": "Tag the release."}]}"#;

fn share_both(planner: &parabiont::Home, site: &Site, peers: &[&str]) -> parabiont::Draft {
    let draft = planner.propose(site.file("plan.json", NOTES), &to(peers)).unwrap();
    planner.approve_all(&draft.id).unwrap();
    draft
}

fn forbid_tasks(home: &parabiont::Home) {
    edit_policy(home, " task,", "");
}

#[test]
fn each_peer_gets_what_its_own_policy_allows() {
    let (site, planner, builder) = pair();
    let tester = site.home("tester");
    forbid_tasks(&tester);
    introduce(&tester, &planner);
    let draft = share_both(&planner, &site, &["builder", "tester"]);
    assert_eq!(Vec::from_iter(draft.withheld.iter().map(|it| it.peer)), [Some(*tester.name())]);
    assert!(text(&builder).contains("Tag the") && text(&tester).contains(MONDAYS));
    assert_erased("Tag the", &[&tester]);
}

#[test]
fn a_receiver_that_tightens_leaves_items_out_at_once_and_reports_them() {
    let (site, planner, builder) = pair();
    share_both(&planner, &site, &["builder"]);
    forbid_tasks(&builder);
    for now in [NOW, NOW + HOUR / 2, NOW + HOUR] {
        planner.at(now).sync().unwrap();
        let context = builder.at(now).context(&Default::default()).unwrap();
        assert!(context.text.contains(MONDAYS) && !context.text.contains("Tag the"));
        assert_eq!((context.omitted[0].id.as_str(), context.omitted[0].denied.is_some()), ("tag", true));
    }

    let (planner, builder) = (planner.at(NOW + HOUR), builder.at(NOW + HOUR));
    trust(&planner, &builder);
    planner.sync().unwrap();
    assert!(builder.context(&Default::default()).unwrap().omitted.is_empty());
    assert_erased("Tag the", &[&planner, &builder]);
}

#[test]
fn a_sender_that_tightens_takes_items_back_at_its_next_sync() {
    let (site, planner, builder) = pair();
    share_both(&planner, &site, &["builder"]);
    forbid_tasks(&planner);
    planner.sync().unwrap();
    assert!(text(&builder).contains(MONDAYS));
    assert_erased("Tag the", &[&planner, &builder]);

    edit_policy(&planner, "[notes]", "[release]");
    planner.sync().unwrap();
    assert_eq!(states(&status(&planner).shares), [ShareState::Withdrawn]);
    assert_eq!(text(&builder), "");
}

#[test]
fn a_policy_that_tightens_during_review_still_holds() {
    let (site, planner, builder) = pair();
    let draft = planner.propose(site.file("plan.json", NOTES), &to(&["builder"])).unwrap();
    forbid_tasks(&planner);
    assert_eq!(planner.approve_all(&draft.id).unwrap()[0].items, 1);
    assert_erased("Tag the", &[&builder]);
}

#[test]
fn a_damaged_policy_names_its_file_and_field_and_stops_no_withdrawal() {
    let (_site, planner, builder) = sharing_pair();
    edit_policy(&planner, "lease_seconds: 3600", "lease_seconds: soon");
    assert_says(planner.context(&Default::default()), "policy-invalid", &["policy.yaml", "lease_seconds"]);
    assert_eq!(reason(planner.sync()), Reason::PolicyInvalid);
    planner.withdraw("plan", None).unwrap();
    assert_eq!(text(&builder), "");
}
