//! The receiver's side of a folder.

use std::fs;
use std::path::Path;

use parabiont::{Class, Fate, Issuer, Reason, ReceiveOptions, Receiver, Store, Verifier, publish};

use crate::common::*;
use crate::publishing::options;

pub fn drain(receiver: &Receiver, folder: &Path) -> Vec<(Fate, Option<Reason>)> {
    let handled = receiver.receive(folder, &ReceiveOptions::default()).unwrap().items;
    handled.iter().map(|item| (item.fate, item.error.as_ref().map(|error| error.reason()))).collect()
}

/// CEP 3.2-5.
#[test]
fn a_drained_folder_is_empty_and_the_store_has_the_records() {
    let place = Place::new();
    let inbox = place.subfolder("inbox");
    for at in 0..150 {
        fs::write(inbox.join(format!("{at}.json")), pack("x").envelope).unwrap();
    }
    let first =
        place.receiver().receive(&inbox, &ReceiveOptions { limit: Some(140), ..Default::default() }).unwrap();
    let rest = place
        .receiver()
        .receive(&inbox, &ReceiveOptions { after: first.next, ..Default::default() })
        .unwrap();
    assert_eq!((first.items.len(), rest.items.len(), rest.next), (140, 10, None));
    assert_eq!((delivered(&inbox).len(), place.records("accepted").len()), (0, 150));
    assert_eq!(
        reason(place.receiver().receive(place.path("typo"), &Default::default())),
        Reason::FileUnusable
    );
}

/// CEP 3.2-1, 3.2-4, and 3.2: staged is neither present nor absent.
#[test]
fn a_staged_file_is_not_touched_until_it_has_its_name() {
    let (place, packed) = (Place::new(), pack("final"));
    let (inbox, elsewhere) = (place.subfolder("inbox"), place.subfolder("elsewhere"));
    let notification = publish(&packed.envelope, &elsewhere, &options(NOW)).unwrap();
    let name = notification.metadata.envelope_name.clone();
    let announced = ReceiveOptions { notification: Some(notification), ..Default::default() };
    // The reference points at a good file in another folder, and is not followed.
    assert_eq!(reason(place.receiver().receive(&inbox, &announced)), Reason::ObjectAbsent);

    let staged = inbox.join(format!(".staged-{name}-abc"));
    for draft in [pack("first").envelope, "{".into(), packed.envelope] {
        fs::write(&staged, draft).unwrap();
        assert_eq!(drain(&place.receiver(), &inbox), []);
    }
    assert_eq!(place.receiver().receive(&inbox, &announced).unwrap_err().class(), Class::Unknown);
    assert_eq!((place.timeline().len(), place.store.refusals(&Default::default()).unwrap().kept), (1, 0));

    fs::rename(staged, inbox.join(name)).unwrap();
    assert_eq!(place.receiver().receive(&inbox, &announced).unwrap().items[0].fate, Fate::Removed);
    assert_eq!(place.receiver().read(&packed.bond_id).unwrap().state()[0].text, "final");

    let mut escaping = announced;
    escaping.notification.as_mut().unwrap().metadata.envelope_name =
        format!("../elsewhere/{}", names(&elsewhere)[0]);
    assert_eq!(reason(place.receiver().receive(&inbox, &escaping)), Reason::SurfaceInvalid);
    assert_eq!(names(&elsewhere).len(), 1);
}

/// CEP 11.2-2.
#[test]
fn nothing_that_could_still_be_accepted_is_destroyed() {
    let place = Place::new();
    let (inbox, stranger) = (place.subfolder("inbox"), Issuer::new(&policy(), &other_key(1)));
    let [replayed, revoked] = [pack("a"), pack("b")];
    place.receiver().accept(&replayed.envelope).unwrap();
    place.store.revoke(&revoked.bond_id).unwrap();
    let issued = |issuer: &Issuer, now| pack_with(issuer, &["x"], &at(now)).unwrap().envelope;
    let files = [
        ("2020-01-01.other.other.normal", pack("c").envelope, Fate::Removed, Reason::Triage),
        ("a", replayed.envelope, Fate::Removed, Reason::Replay),
        ("b", revoked.envelope, Fate::Removed, Reason::Revoked),
        ("c", issued(&stranger, NOW), Fate::SetAside, Reason::BadSignature),
        ("d", issued(&issuer(), NOW - 600), Fate::SetAside, Reason::Expired),
        ("e", issued(&issuer(), NOW + 9999), Fate::SetAside, Reason::NotYetValid),
        ("f", issued(&issuer(), NOW + 5), Fate::Left, Reason::NotYetValid),
        ("g", "shopping list".into(), Fate::Left, Reason::MalformedJson),
        ("h", candidate_json(&["x"]), Fate::Left, Reason::EnvelopeShape),
    ];
    files.iter().for_each(|(name, object, ..)| fs::write(inbox.join(name), object).unwrap());
    assert_eq!(drain(&place.receiver(), &inbox), files.map(|(_, _, fate, reason)| (fate, Some(reason))));
    assert_eq!(
        [delivered(&inbox), names(&inbox.join("refused"))],
        [vec!["f", "g", "h", "refused"], vec!["c", "d", "e"]]
    );
    assert_eq!(drain(&place.receiver_at(NOW + 5), &inbox)[0], (Fate::Removed, None));

    // A second refused file of the same name must not replace the first.
    fs::write(inbox.join("c"), issued(&stranger, NOW)).unwrap();
    drain(&place.receiver(), &inbox);
    assert_eq!(place.store.prune_folder(&inbox).unwrap(), 1);
    let rolled_out =
        Verifier::builder().policy(&policy()).key(&other_key(1).public_key()).clock(NOW).build().unwrap();
    let retried = Receiver::new(&rolled_out, &place.store)
        .receive(&inbox, &ReceiveOptions { retry: true, ..Default::default() })
        .unwrap();
    assert_eq!(retried.items.iter().filter(|item| item.decision.is_some()).count(), 2);
    assert_eq!(names(&inbox.join("refused")), ["e"]);
}

#[test]
fn links_pipes_and_subfolders_are_left_alone() {
    let place = Place::new();
    let (inbox, outside) = (place.subfolder("inbox"), place.subfolder("outside"));
    fs::write(outside.join("good"), pack("x").envelope).unwrap();
    fs::write(place.subfolder("inbox/sub").join("good"), pack("x").envelope).unwrap();
    for (target, link) in
        [(outside.join("good"), "link"), (outside.clone(), "refused"), (outside.clone(), ".claim-link")]
    {
        std::os::unix::fs::symlink(target, inbox.join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(inbox.join("pipe")).status().unwrap().success());
    fs::write(inbox.join("stale"), pack_with(&issuer(), &["x"], &at(0)).unwrap().envelope).unwrap();

    assert_eq!(drain(&place.receiver(), &inbox), [(Fate::Left, Some(Reason::Expired))]);
    assert_eq!(
        [delivered(&inbox), names(&outside)],
        [vec![".claim-link", "link", "pipe", "refused", "stale", "sub"], vec!["good"]]
    );
}

#[test]
fn a_file_stays_while_the_store_cannot_decide() {
    let place = Place::sqlite();
    let inbox = place.subfolder("inbox");
    fs::write(inbox.join("a"), pack("x").envelope).unwrap();
    fs::write(inbox.join("b"), pack_with(&issuer(), &["x"], &at(0)).unwrap().envelope).unwrap();
    place.tamper().execute("DELETE FROM head", []).unwrap();
    assert_eq!(
        drain(&place.receiver(), &inbox),
        [(Fate::Left, Some(Reason::StoreDamaged)), (Fate::Left, Some(Reason::Expired))]
    );
    assert_eq!(delivered(&inbox), ["a", "b"]);
}

#[test]
fn a_dead_receivers_claim_is_retried_and_a_live_ones_is_not() {
    let place = Place::new();
    let (inbox, claim) = (place.subfolder("inbox"), place.subfolder("inbox/.claim-0123"));
    fs::write(claim.join("a"), pack("x").envelope).unwrap();
    let lock = fs::File::open(&claim).unwrap();
    lock.lock().unwrap();
    assert_eq!(drain(&place.receiver(), &inbox), []);
    lock.unlock().unwrap();
    assert_eq!(drain(&place.receiver(), &inbox), [(Fate::Removed, None)]);
    assert_eq!(delivered(&inbox), [""; 0]);
}

#[test]
fn waiting_passes_over_what_stays_and_returns_with_what_arrives() {
    let place = Place::new();
    let inbox = place.subfolder("inbox");
    fs::write(inbox.join("junk"), "junk").unwrap();
    let wait = |wait_ms| {
        place.receiver().receive(&inbox, &ReceiveOptions { wait_ms, ..Default::default() }).unwrap().items
    };
    assert_eq!(wait(20).len(), 1);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| wait(600_000));
        std::thread::sleep(std::time::Duration::from_millis(30));
        publish(pack("x").envelope, &inbox, &options(NOW)).unwrap();
        assert!(waiting.join().unwrap()[0].decision.is_some());
    });
}

#[test]
fn a_folder_is_drained_only_by_its_own_store_wherever_that_moves() {
    let ([place, other], packed) = ([Place::new(), Place::new()], pack("x"));
    let inbox = place.subfolder("inbox");
    publish(&packed.envelope, &inbox, &options(NOW)).unwrap();
    drain(&place.receiver(), &inbox);
    place.store.backup(place.path("copy")).unwrap();

    publish(notice(&packed.envelope), &inbox, &options(NOW)).unwrap();
    let receiver = |store: &Store| Receiver::new(&verifier_at(NOW), store);
    let (copy, typo) =
        (Store::open(place.path("copy")).unwrap(), Store::on_demand(place.path("typo")).unwrap());
    place.store.backup(place.path("spare")).unwrap();
    Store::open(place.path("spare")).unwrap().move_to(place.path("moved-spare")).unwrap();
    for store in [&other.store, &copy, &typo, &Store::open(place.path("moved-spare")).unwrap()] {
        assert_eq!(reason(receiver(store).receive(&inbox, &Default::default())), Reason::OtherStore);
    }
    place.store.move_to(place.path("moved")).unwrap();
    let moved = receiver(&Store::open(place.path("moved")).unwrap());
    assert_eq!(drain(&moved, &inbox), [(Fate::Removed, None)]);
    assert_eq!(reason(receiver(&copy).receive(&inbox, &Default::default())), Reason::OtherStore);

    fs::remove_file(inbox.join(".store")).unwrap();
    assert_eq!(drain(&other.receiver(), &inbox), []);
}

#[test]
fn a_notice_anywhere_in_a_folder_keeps_a_store_from_being_made() {
    let place = Place::sqlite();
    let inbox = place.subfolder("inbox");
    for at in 0..150 {
        fs::write(inbox.join(format!("{at}.json")), pack("x").envelope).unwrap();
    }
    fs::write(inbox.join("last.json"), notice(&pack("y").envelope)).unwrap();
    let receiver = Receiver::new(&verifier_at(NOW), &Store::on_demand(place.path("typo")).unwrap());
    assert_eq!(drain(&receiver, &inbox), [(Fate::Left, Some(Reason::StoreAbsent)); 151]);
    assert!(!place.path("typo").exists());
}

#[test]
fn an_uploaders_file_is_left_alone_until_it_has_its_name() {
    let place = Place::new();
    let inbox = place.subfolder("inbox");
    for ending in ["filepart", "part", "a1b2.partial", "TMP", "crdownload", "_COPYING_"] {
        let uploading = inbox.join(format!("note.json.{ending}"));
        fs::write(&uploading, pack("x").envelope).unwrap();
        assert_eq!(drain(&place.receiver(), &inbox), []);
        fs::rename(uploading, inbox.join("note.json")).unwrap();
        assert_eq!(drain(&place.receiver(), &inbox), [(Fate::Removed, None)]);
    }
}
