//! Review: nothing travels that was not approved, and an update reaches whoever holds the share.

use parabiont::{Draft, Reason, ShareOptions, ShareState};

use crate::rig::*;

const NOTES: &str = "# Cut\n\nWe cut on Mondays.\n\n# Owner\n\nThe builder owns the release.\n";

fn news(draft: &Draft) -> Vec<bool> {
    draft.items.iter().map(|item| item.is_new).collect()
}

#[test]
fn only_approved_items_travel_and_secrets_are_masked() {
    let (site, planner, builder) = pair();
    let file = site.file("HANDOFF.md", &format!("{NOTES}\n# Login\n\nDB_PASS=hunter2-Xq81\n"));
    let shares = planner.share(file, &to(&["builder"]), |draft| {
        assert_eq!(text(&builder), "");
        vec![draft.items[0].item.id, draft.items[2].item.id]
    });
    assert_eq!(shares.unwrap()[0].name.as_str(), "handoff");
    assert!(text(&builder).contains(MONDAYS) && text(&builder).contains("DB_PASS=[secret]"));
    assert_erased("hunter2|owns the release", &[&planner, &builder]);
}

#[test]
fn a_draft_that_was_replaced_approved_or_withdrawn_cannot_be_approved() {
    let (_site, planner, builder) = pair();
    let propose = |notes| planner.propose_notes(notes, &named("plan", &["builder"])).unwrap().id;
    let (first, second) = (propose(MONDAYS), propose(FRIDAYS));
    assert_eq!(reason(planner.approve_all(&first)), Reason::DraftAbsent);
    assert_erased(MONDAYS, &[&planner]);
    assert_eq!(reason(planner.approve(&second, &["other".parse().unwrap()])), Reason::ArgumentInvalid);
    planner.approve_all(&second).unwrap();
    assert_eq!(reason(planner.approve_all(&second)), Reason::DraftAbsent);

    let third = propose(MONDAYS);
    planner.withdraw("plan", None).unwrap();
    assert_eq!(reason(planner.approve_all(&third)), Reason::DraftAbsent);
    assert_eq!(text(&builder), "");
}

#[test]
fn a_draft_waits_for_a_day() {
    let (_site, planner, _builder) = pair();
    let draft = planner.propose_notes(MONDAYS, &named("plan", &["builder"])).unwrap();
    assert_eq!(planner.at(NOW + 24 * HOUR - 1).drafts().unwrap()[0].id, draft.id);
    let late = planner.at(NOW + 24 * HOUR);
    assert_eq!(reason(late.approve_all(&draft.id)), Reason::DraftAbsent);
    late.sync().unwrap();
    assert_erased(MONDAYS, &[&planner]);
}

#[test]
fn an_item_is_new_unless_every_peer_holds_it() {
    let (site, planner, _builder) = pair();
    site.peer_of(&planner, "tester");
    let propose = |notes: &str, peers| news(&planner.propose_notes(notes, &named("plan", peers)).unwrap());
    assert_eq!(propose(NOTES, &["builder"]), [true, true]);
    share(&planner, "plan", NOTES, &["builder"]).unwrap();
    assert_eq!(propose(&NOTES.replace(MONDAYS, FRIDAYS), &[]), [true, false]);
    assert_eq!(propose(NOTES, &["tester"]), [true, true]);
    planner.withdraw("plan", None).unwrap();
    assert_eq!(propose(NOTES, &["builder"]), [true, true]);
}

#[test]
fn a_file_at_another_path_does_not_take_a_live_name() {
    let (site, planner, builder) = pair();
    let (first, second) = (site.file("a/notes.md", MONDAYS), site.file("b/notes.md", FRIDAYS));
    planner.approve_all(&planner.propose(first, &to(&["builder"])).unwrap().id).unwrap();
    assert_says(planner.propose(&second, &to(&["builder"])), "argument-invalid", &["a/notes.md"]);
    assert!(planner.propose(site.path("b/../a/notes.md"), &to(&[])).is_ok());
    planner.approve_all(&planner.propose(&second, &named("notes", &[])).unwrap().id).unwrap();
    assert!(text(&builder).contains(FRIDAYS) && !text(&builder).contains(MONDAYS));
}

#[test]
fn an_update_with_nothing_left_is_a_withdrawal() {
    for is_emptied in [true, false] {
        let (_site, planner, builder) = sharing_pair();
        let draft =
            planner.propose_notes(if is_emptied { " \n" } else { FRIDAYS }, &named("plan", &[])).unwrap();
        assert_eq!(states(&planner.approve(&draft.id, &[]).unwrap()), [ShareState::Withdrawn]);
        assert_eq!(text(&builder), "");
        assert_erased("We cut", &[&planner, &builder]);
    }
}

#[test]
fn notes_that_are_all_withheld_say_why() {
    let (_site, planner, builder) = sharing_pair();
    let off_topic =
        |name| ShareOptions { topic: Some("gossip".parse().unwrap()), ..named(name, &["builder"]) };
    assert_says(planner.propose_notes(FRIDAYS, &off_topic("new")), "nothing-to-pack", &["topic"]);

    let update = planner.propose_notes(FRIDAYS, &off_topic("plan")).unwrap();
    assert_eq!((update.items.len(), update.withheld.len()), (0, 1));
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn an_update_reaches_every_holder() {
    let (site, planner, builder) = sharing_pair();
    let tester = site.peer_of(&planner, "tester");
    assert_eq!(states(&share(&planner, "plan", FRIDAYS, &["tester"]).unwrap()), [ShareState::Delivered; 2]);
    assert!(text(&builder).contains(FRIDAYS) && text(&tester).contains(FRIDAYS));
    assert_erased(MONDAYS, &[&planner, &builder]);
}

#[test]
fn an_update_that_a_holder_misses_is_undelivered_until_a_sync() {
    let (site, planner, builder) = sharing_pair();
    let tester = site.peer_of(&planner, "tester");
    unmount(&builder);
    assert_says(share(&planner, "plan", FRIDAYS, &["tester"]), "undelivered", &["builder"]);
    assert!(text(&tester).contains(FRIDAYS));
    mount(&builder);
    assert_eq!(planner.sync().unwrap().delivered, 1);
    assert_eq!(text(&builder), text(&tester));
}

#[test]
fn the_largest_notes_that_the_policy_allows_arrive_whole() {
    let (_site, planner, builder) = pair();
    let notes: String = (0..500).map(|step| format!("# Step {step}\n\nDo part {step}.\n\n")).collect();
    assert_eq!(share(&planner, "plan", &notes, &["builder"]).unwrap()[0].items, 500);
    assert_eq!(text(&builder).matches("Do part").count(), 500);
}
