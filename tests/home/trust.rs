//! Trusting a card, and ceasing to.

use std::fs;

use parabiont::{InitOptions, Reason, ShareState, TrustOptions};

use crate::common::edited;
use crate::rig::*;

#[test]
fn trust_shows_the_fingerprint_and_whether_it_can_deliver() {
    let site = Site::new();
    let (planner, builder) = (site.home("planner"), site.home("builder"));
    let peer = planner.trust(builder.path(), &Default::default()).unwrap();
    let theirs = status(&builder);
    assert_eq!(
        (peer.fingerprint.unwrap(), peer.address, peer.problem),
        (theirs.fingerprint, theirs.address, None)
    );
    unmount(&builder);
    assert!(planner.trust(builder.path(), &Default::default()).unwrap().problem.is_some());
    assert_says(planner.trust(planner.path(), &Default::default()), "argument-invalid", &["own card"]);
}

#[test]
fn a_damaged_card_names_its_file_and_field() {
    let site = Site::new();
    let planner = site.home("planner");
    let card = fs::read_to_string(site.home("builder").path().join("card.json")).unwrap();
    for (pointer, value, field) in [
        ("/name", "../escape", "name"),
        ("/public_keys/0", "short", "public_keys"),
        ("/address", "relative/inbox", "address"),
        ("/policy/lease_seconds", "soon", "lease_seconds"),
        ("/version", "parabiont-card/v9", "version"),
    ] {
        let file = site.file("damaged.json", &edited(&card, pointer, value));
        assert_says(planner.trust(file, &Default::default()), "card-invalid", &["damaged.json", field]);
    }
    let cut = planner.trust(site.file("cut.json", &card[..80]), &Default::default());
    assert!(cut.unwrap_err().message().contains("cut.json"));
    assert!(status(&planner).peers.is_empty());
}

#[test]
fn a_known_name_with_another_key_needs_rotate_or_another_name() {
    let (site, planner, builder) = pair();
    let other = site.home_with("other", &InitOptions { name: Some(*builder.name()), ..Default::default() });
    assert_says(planner.trust(other.path(), &Default::default()), "issuer-conflict", &["rotate"]);
    assert_eq!(status(&planner).peers[0].fingerprint.unwrap(), status(&builder).fingerprint);

    let renamed = TrustOptions { name: Some("second".parse().unwrap()), ..Default::default() };
    planner.trust(other.path(), &renamed).unwrap();
    trust(&other, &planner);
    share(&planner, "plan", MONDAYS, &["second"]).unwrap();
    assert!(text(&other).contains(MONDAYS));
    assert_eq!(text(&builder), "");
}

#[test]
fn what_was_sent_before_trust_is_taken_on_trust() {
    let site = Site::new();
    let (planner, builder) = (site.home("planner"), site.home("builder"));
    trust(&planner, &builder);
    share(&planner, "kept", MONDAYS, &["builder"]).unwrap();
    share(&planner, "gone", FRIDAYS, &["builder"]).unwrap();
    planner.withdraw("gone", None).unwrap();
    assert_eq!(text(&builder), "");

    trust(&builder, &planner);
    assert_erased(FRIDAYS, &[&planner, &builder]);
    assert!(text(&builder).contains(MONDAYS));
}

#[test]
fn untrust_erases_their_text_and_withdraws_ours() {
    let (_site, planner, builder) = sharing_pair();
    share(&builder, "report", FRIDAYS, &["planner"]).unwrap();
    assert!(text(&planner).contains(FRIDAYS));
    planner.at(NOW + HOUR / 2).sync().unwrap();
    builder.propose_notes("A draft for them.", &named("later", &["planner"])).unwrap();

    assert_eq!(states(&builder.untrust("planner").unwrap()), [ShareState::Withdrawn]);
    assert_erased("Mondays|A draft for them", &[&builder]);
    assert_eq!([text(&planner), text(&builder)], ["", ""]);
    assert_erased(FRIDAYS, &[&planner, &builder]);
    assert_eq!(reason(share(&builder, "report", FRIDAYS, &["planner"])), Reason::PeerAbsent);
}

#[test]
fn a_peer_that_is_trusted_again_comes_back_without_what_it_withdrew() {
    let (_site, planner, builder) = sharing_pair();
    share(&planner, "kept", FRIDAYS, &["builder"]).unwrap();
    builder.untrust("planner").unwrap();
    let (planner, builder) = (planner.at(NOW + HOUR / 2), builder.at(NOW + HOUR / 2));
    planner.sync().unwrap();
    planner.withdraw("plan", None).unwrap();
    assert_eq!(text(&builder), "");

    trust(&builder, &planner);
    assert!(text(&builder).contains(FRIDAYS));
    assert_erased(MONDAYS, &[&planner, &builder]);
}

#[test]
fn a_notice_from_an_untrusted_peer_is_kept_for_ever() {
    let (_site, planner, builder) = pair();
    share(&planner, "plan", MONDAYS, &["builder"]).unwrap();
    let saved = fs::read(&arrived(&builder)[0]).unwrap();
    builder.untrust("planner").unwrap();
    planner.withdraw("plan", None).unwrap();
    builder.at(NOW + 10_000 * HOUR).sync().unwrap();

    trust(&builder, &planner);
    assert_eq!(reason(builder.accept(saved)), Reason::Revoked);
}

#[test]
fn untrust_of_a_peer_that_is_down_still_owes_it_the_notice() {
    let (_site, planner, builder) = sharing_pair();
    unmount(&builder);
    assert_eq!(reason(planner.untrust("builder")), Reason::Undelivered);
    mount(&builder);
    planner.sync().unwrap();
    assert_eq!(text(&builder), "");
}

#[test]
fn a_change_of_peers_reaches_a_handle_that_is_open() {
    let (_site, _planner, builder) = sharing_pair();
    parabiont::Home::open(builder.path()).unwrap().at(NOW).untrust("planner").unwrap();
    assert_eq!(text(&builder), "");
}
