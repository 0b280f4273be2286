"""Nodes, relationships and attestations."""

import pytest
from support import NOW, TEXT, fails, pack, python

import parabiont
from parabiont import Invalid, Node, Receiver, Refused, Store


def test_only_close_and_with_are_graceful(store, key):
    with Node.start(store, "planner", key) as node:
        first = node.started
        with fails(Invalid, "node-busy"):
            Node.start(store, "planner", key)
    node.close()
    assert (first.branch, first.reason) == ("reseed", "first-start")
    assert Node.plan(store, "planner", key).branch == "resume"
    assert Node.plan(store, "planner").branch == "no-identity"

    with pytest.raises(ValueError), Node.start(store, "planner", key):
        raise ValueError
    node = Node.start(store, "planner", key)
    assert (node.started.branch, node.started.runtime_id) == ("resume", first.runtime_id)
    del node
    assert Node.plan(store, "planner", key)[:2] == ("reseed", "no-close-record")


def test_the_interpreters_exit_is_no_graceful_close(store, key, tmp_path):
    program = """
import parabiont
key = parabiont.PrivateKey.from_raw(bytes(range(32)))
node = parabiont.Node.start(parabiont.Store.open("bonds.db"), "planner", key)
"""
    python("-c", program, cwd=tmp_path)
    assert Node.plan(store, "planner", key).reason == "no-close-record"


@pytest.fixture
def related(policy, key, identity, verifier, store, tmp_path):
    """The sender's store, both sides' receivers, and the id of their relationship."""
    home = Store.open(tmp_path / "sender.db", create=True).at(NOW)
    sender = Receiver(parabiont.Verifier(policy, identity.public_key(), clock=NOW), home, identity=key)
    receiver = Receiver(verifier, store, identity=identity)
    agreed = receiver.countersign(sender.offer(identity.public_key(), ["release-work.build-agent"]))
    assert sender.accept(agreed).bond_id == ""
    (relationship,) = home.relationships()
    assert (relationship.state, relationship.surfaces) == ("active", ("release-work.build-agent",))
    return home, sender, receiver, relationship.relationship_id


def test_a_reseeded_runtime_replaces_the_old_one(related, policy, key):
    home, _, receiver, relationship_id = related

    def run_and_crash():
        node = Node.start(home, "planner", key)
        (attested,) = node.attest(seconds=60).refreshed
        assert (attested.relationship_id, attested.expires_at) == (relationship_id, NOW + 60)
        receiver.accept(attested.attestation)
        issuer = node.issuer(policy, relationship_id)
        return issuer.parcel(pack(issuer).envelope).parcel

    old, new = run_and_crash(), run_and_crash()
    assert receiver.read(receiver.accept(new).bond_id).state[0].text == TEXT
    with fails(Refused, "runtime-replay"):
        receiver.accept(old)


def test_a_relationship_ends_together(related, store, key):
    home, sender, receiver, relationship_id = related
    sender.accept(receiver.countersign(sender.end_relationship(relationship_id)))
    assert [each.state for side in (home, store) for each in side.relationships()] == ["ended-together"] * 2
    with Node.start(home, "planner", key) as node:
        assert node.attest().skipped == ((relationship_id, "relationship-ended"),)


def test_the_operator_ends_it_alone_and_allows_envelopes(related, store, issuer):
    _, _, receiver, relationship_id = related
    assert store.abandon_relationship(relationship_id).state == "ended-unilaterally"
    with fails(Refused, "parcel-required"):
        receiver.accept(pack(issuer).envelope)
    store.allow_envelopes("planner")
    assert receiver.accept(pack(issuer).envelope).decision == "continue"
