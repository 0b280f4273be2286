//! Resume or reseed. The command line's tests do this with real processes and signals.

use parabiont::{Branch, Name, Node, Reason};

use crate::common::*;

pub fn name() -> Name {
    "planner".parse().unwrap()
}

pub fn start(place: &Place) -> Node {
    Node::start(&place.store, &name(), Some(&key())).unwrap()
}

/// CEP 12.1-1 to 12.1-5.
#[test]
fn a_node_resumes_after_a_recorded_close_and_reseeds_without_one() {
    let place = Place::new();
    let (kept, revoked) = (place.bond("a"), place.bond("b"));
    place.store.revoke(&revoked).unwrap();
    let starts = [true, false, true, true].map(|closes| {
        let node = start(&place);
        if closes {
            node.close().unwrap();
            node.close().unwrap();
        }
        node.started().clone()
    });
    let choices = starts.each_ref().map(|start| (start.restart.branch, start.restart.reason));
    let (resume, crash) = ((Branch::Resume, "graceful-close"), (Branch::Reseed, "no-close-record"));
    assert_eq!(choices, [(Branch::Reseed, "first-start"), resume, crash, resume]);
    assert!(starts[0].runtime_id == starts[1].runtime_id && starts[1].runtime_id != starts[2].runtime_id);
    assert_eq!(starts.each_ref().map(|start| start.epoch), [NOW, NOW, NOW + 1, NOW + 1].map(Some));

    assert_eq!(place.records("node-started").len(), 4);
    let closed: Vec<_> = place.records("node-closed").iter().map(|record| record["start"].clone()).collect();
    assert_eq!(closed, [0, 2, 3].map(|run| starts[run].decision_ref.as_str()));
    assert!(place.receiver().read(&kept).is_ok() && place.receiver().read(&revoked).is_err());
}

/// CEP 12.1-6, 12.1-7, 12.1-8.
#[test]
fn the_choice_names_the_head_and_neither_asking_nor_a_start_without_identity_uses_up_the_evidence() {
    let place = Place::new();
    start(&place).close().unwrap();
    let anonymous = Node::start(&place.store, &name(), None).unwrap();
    assert_eq!((anonymous.started().restart.branch, anonymous.started().epoch), (Branch::NoIdentity, None));
    assert_eq!(reason(anonymous.attest(None)), Reason::NoIdentity);
    drop(anonymous);

    let head = place.store.verify_history(None).unwrap().head;
    let plans = [(); 2].map(|()| Node::plan(&place.store, &name(), Some(&key())).unwrap());
    assert_eq!(Node::plan(&place.store, &name(), Some(&other_key(1))).unwrap().reason, "account-changed");
    let restart = start(&place).started().restart.clone();
    assert_eq!(plans, [restart.clone(), restart.clone()]);
    assert_eq!((restart.branch, restart.head), (Branch::Resume, Some(head)));
    let record = place.records("node-started").pop().unwrap();
    assert_eq!([&record["head"]["hash"], &record["prev"]], [head.hash.as_str(); 2]);
}

#[test]
fn a_running_nodes_name_is_busy_which_is_no_crash() {
    let place = Place::new();
    let node = start(&place);
    let again = parabiont::Store::open(&place.location).unwrap();
    assert_eq!(reason(Node::start(&again, &name(), Some(&key()))), Reason::NodeBusy);
    assert!(Node::start(&again, &"another".parse().unwrap(), Some(&key())).is_ok());
    node.close().unwrap();
    assert_eq!(reason(node.attest(None)), Reason::ArgumentInvalid);
    assert_eq!(start(&place).started().restart.branch, Branch::Resume);
}
