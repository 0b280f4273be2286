use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use parabiont::{PruneOptions, Reason, Receiver, Store, Verifier};

use crate::common::*;

const DRY: PruneOptions = PruneOptions { dry_run: true };

#[test]
fn only_a_dry_run_may_look_ahead_of_the_systems_clock() {
    let place = Place::new();
    let receiver = Receiver::new(&Verifier::new(&policy(), &key().public_key()), &place.store);
    let live = pack_with(&issuer(), &["x"], &Default::default()).unwrap();
    receiver.accept(&live.envelope).unwrap();

    let later = place.store.at(live.expires_at);
    assert_eq!(reason(later.prune()), Reason::ArgumentInvalid);
    assert_eq!(reason(later.prune_folder(place.folder.path())), Reason::ArgumentInvalid);
    assert_eq!(later.prune_with(&DRY).unwrap().erased, 1);
    assert_eq!(Store::open(&place.location).unwrap().prune().unwrap().erased, 0);
    assert!(receiver.read(&live.bond_id).is_ok());
}

#[test]
fn old_junk_leaves_the_refused_and_a_notice_never_does() {
    let place = Place::new();
    let (inbox, refused) = (place.subfolder("inbox"), place.subfolder("inbox/refused"));
    let dated_far_ahead = pack_with(&issuer(), &["x"], &at(NOW * 2)).unwrap().envelope;
    let live = pack("x").envelope;
    let files = [
        ("junk", r#"{"capsule":0}"#),
        ("live", &live),
        ("future", &dated_far_ahead),
        ("notice", &notice(&dated_far_ahead)),
    ];
    for (name, content) in files {
        for (age, days) in [("new", 6), ("old", 7)] {
            let path = refused.join(format!("{age}-{name}"));
            fs::write(&path, content).unwrap();
            let written = UNIX_EPOCH + Duration::from_secs(NOW as u64 - days * 86_400);
            File::open(path).unwrap().set_modified(written).unwrap();
        }
    }
    assert_eq!((place.store.prune_folder_with(&inbox, &DRY).unwrap(), names(&refused).len()), (2, 8));
    assert_eq!(place.store.prune_folder(&inbox).unwrap(), 2);
    assert_eq!(
        names(&refused),
        ["new-future", "new-junk", "new-live", "new-notice", "old-live", "old-notice"]
    );
}
