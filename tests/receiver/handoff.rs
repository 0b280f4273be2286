use std::path::PathBuf;

use parabiont::{Fate, HandoffOptions, HandoffState, Reason, publish};

use crate::common::*;
use crate::folders::drain;
use crate::publishing::options;

struct Sender {
    place: Place,
    first: PathBuf,
    second: PathBuf,
}

impl Sender {
    fn new() -> Self {
        let place = Place::new();
        Self { first: place.subfolder("first"), second: place.subfolder("second"), place }
    }

    /// Publishes to the first folder, and opens a window of 30 seconds.
    fn window(&self, object: &str) -> HandoffOptions {
        let name = publish(object, &self.first, &options(NOW)).unwrap().metadata.envelope_name;
        let preserved = ["content", "lease"].map(|word| word.parse().unwrap()).into();
        let window = HandoffOptions {
            folder: self.first.clone(),
            name,
            window_seconds: 30,
            to: self.second.clone(),
            preserved,
        };
        assert_eq!(self.look(&window, NOW), HandoffState::Waiting);
        window
    }

    fn look(&self, window: &HandoffOptions, now: i64) -> HandoffState {
        self.place.store.at(now).hand_off(window).unwrap().state
    }

    /// Publishes through the store to the first folder, and says how many folders that reached.
    fn follow(&self, object: &str) -> usize {
        self.place.store.publish(object, &self.first, &options(NOW)).unwrap().len()
    }
}

/// CEP 11.1-2, 11.1-3.
#[test]
fn a_handoff_names_its_target_and_what_it_preserves() {
    let sender = Sender::new();
    let window = sender.window(&pack("x").envelope);
    let attempt = |window| reason(sender.place.store.hand_off(&window));
    assert_eq!(
        attempt(HandoffOptions { to: sender.first.clone(), ..window.clone() }),
        Reason::ArgumentInvalid
    );
    assert_eq!(attempt(HandoffOptions { to: "".into(), ..window.clone() }), Reason::FileUnusable);
    assert_eq!(attempt(HandoffOptions { preserved: Vec::new(), ..window }), Reason::ArgumentInvalid);
    assert_eq!(
        sender.place.records("window-opened")[0]["preserved"],
        serde_json::json!(["content", "lease"])
    );
}

/// CEP 11.1-4, 11.1-7.
#[test]
fn an_object_moves_only_when_found_unclaimed_after_its_window_and_is_admitted_afresh() {
    let (sender, elsewhere) = (Sender::new(), Place::new());
    let claimed = sender.window(&pack("x").envelope);
    drain(&elsewhere.receiver(), &sender.first);
    assert_eq!(sender.look(&claimed, NOW + 30), HandoffState::Claimed);

    let window = sender.window(&pack("x").envelope);
    assert_eq!((sender.look(&window, NOW + 29), names(&sender.second).len()), (HandoffState::Waiting, 0));
    assert!(sender.place.records("fell-back").is_empty());
    assert_eq!([sender.look(&window, NOW + 30), sender.look(&window, NOW + 31)], [HandoffState::Moved; 2]);
    assert_eq!(names(&sender.second), [window.name.as_str()]);
    assert!(!sender.first.join(&window.name).exists());

    let probes: Vec<_> =
        sender.place.records("window-probed").iter().map(|record| record["unclaimed"].clone()).collect();
    assert_eq!(probes, [false, true]);
    assert_eq!(sender.place.records("fell-back")[0]["cause"], "window-lapsed");
    assert_eq!(
        drain(&elsewhere.receiver_at(NOW + 600), &sender.second),
        [(Fate::SetAside, Some(Reason::Expired))]
    );
}

#[test]
fn renewals_and_notices_reach_whichever_folder_got_the_line() {
    let (sender, elsewhere, first) = (Sender::new(), Place::new(), pack("x"));
    let window = sender.window(&first.envelope);
    let waiting = renew(&first.envelope);
    assert_eq!(sender.follow(&waiting.parcel), 1);
    sender.look(&window, NOW + 30);
    drain(&elsewhere.receiver(), &sender.second);
    assert!(elsewhere.receiver().read(&waiting.bond_id).is_ok());

    let later = renew(&waiting.parcel);
    assert_eq!(reason(publish(&later.parcel, &sender.first, &options(NOW))), Reason::HandedOff);
    assert_eq!(sender.follow(&later.parcel), 1);
    assert_eq!(drain(&elsewhere.receiver(), &sender.second), [(Fate::Removed, None)]);
    assert_eq!(sender.follow(&notice(&later.parcel)), 2);
    drain(&elsewhere.receiver(), &sender.second);
    assert_eq!(reason(elsewhere.receiver().read(&later.bond_id)), Reason::Revoked);
}

#[test]
fn a_folder_that_had_an_earlier_generation_goes_on_getting_renewals() {
    let (sender, second) = (Sender::new(), renew(&pack("x").envelope));
    sender.look(&sender.window(&second.parcel), NOW + 30);
    assert_eq!(sender.follow(&renew(&second.parcel).parcel), 2);
}

#[test]
fn what_has_expired_or_been_withdrawn_is_not_handed_off() {
    let (sender, packed) = (Sender::new(), pack("x"));
    let window = sender.window(&packed.envelope);
    assert_eq!(reason(sender.place.store.at(NOW + 600).hand_off(&window)), Reason::Expired);
    sender.follow(&notice(&packed.envelope));
    assert_eq!(reason(sender.place.store.at(NOW + 30).hand_off(&window)), Reason::Revoked);
    assert!(sender.first.join(&window.name).exists() && names(&sender.second).is_empty());
}

#[test]
fn a_notice_is_never_taken_away_from_its_folder() {
    let (sender, packed) = (Sender::new(), pack("x"));
    let name =
        publish(notice(&packed.envelope), &sender.first, &options(NOW)).unwrap().metadata.envelope_name;
    let window = HandoffOptions { name, window_seconds: 0, ..sender.window(&packed.envelope) };
    assert_eq!(reason(sender.place.store.hand_off(&window)), Reason::ArgumentInvalid);
    assert!(sender.first.join(&window.name).exists());
}
