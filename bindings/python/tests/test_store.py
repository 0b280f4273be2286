"""Bonds, hand-overs, history, receipts and copies."""

import base64
import json
import sqlite3
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from support import NOW, TEXT, UNSEEN, fails, pack

import parabiont
from parabiont import Absent, Invalid, Receiver, Refused, Store, Unknown


@pytest.fixture
def bond_id(issuer, receiver):
    return receiver.accept(pack(issuer).envelope).bond_id


def test_accept_read_revoke(issuer, receiver, store):
    packed = pack(issuer)
    decision = receiver.accept(packed.envelope)
    assert (decision.bond_id, decision.decision, decision.items) == (packed.bond_id, "continue", 1)
    assert receiver.read(packed.bond_id).state[0].text == TEXT
    with fails(Refused, "replay") as caught:
        receiver.accept(packed.envelope)
    assert caught.value.details["decision_ref"] == decision.decision_ref
    assert store.revoke(packed.bond_id) == parabiont.Revocation(seen=True, erasure="done")
    with fails(Refused, "revoked"):
        receiver.read(packed.bond_id)
    with fails(Absent, "bond-absent"):
        receiver.read(UNSEEN)
    assert not store.revoke(UNSEEN).seen


def test_only_create_makes_a_store(tmp_path):
    with fails(Absent, "store-absent"):
        Store.open(tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())


def test_revoking_a_key_ends_its_bonds(receiver, store, key, bond_id):
    assert store.revoke_key(key.public_key().fingerprint).seen
    with fails(Refused, "issuer-revoked"):
        receiver.read(bond_id)
    assert store.prune() == parabiont.Pruned(erased=0, erasure="done"), "the text went with the key"


def test_a_batch_has_a_result_for_each(issuer, receiver):
    first, second = pack(issuer), pack(issuer)
    results = receiver.accept_batch(iter([first.envelope, b"", json.loads(second.envelope), first.envelope]))
    assert [results[0].bond_id, results[2].bond_id] == [first.bond_id, second.bond_id]
    assert [(type(each), each.reason) for each in results[1::2]] == [
        (Refused, "malformed-json"),
        (Refused, "replay"),
    ]
    assert receiver.accept_batch([]) == []


def test_lists_iterate_whole_or_by_page(issuer, receiver, store):
    ids = [each.bond_id for each in receiver.accept_batch(pack(issuer).envelope for _ in range(205))]
    store.revoke(ids[-1])
    live = store.bonds(state="live", issuer="planner", purpose="release-work")
    assert len(live.items) == 100
    assert [bond.bond_id for bond in live] == [bond.bond_id for bond in live] == ids[:-1]
    page = store.bonds(limit=2)
    assert [bond.bond_id for bond in page] == ids[:2]
    assert [bond.bond_id for bond in store.bonds(after=page.next)] == ids[2:]
    assert not store.bonds(purpose="other") and not store.bonds(issuer="other")
    assert store.newest(issuer="planner").bond_id == ids[-2]
    with fails(Absent, "bond-absent"):
        store.newest(purpose="other")
    assert store.at(NOW + 600).bonds().items[0].state == "expired"


def test_a_hand_over_records_its_outcome(receiver, store, bond_id):
    with receiver.hand_over(bond_id, consumer="a model") as executed:
        assert executed.capsule.state[0].text == TEXT
        assert store.decision(executed.decision_ref).outcome == "unresolved"
    with pytest.raises(KeyboardInterrupt), receiver.hand_over(newest=True) as failed:
        raise KeyboardInterrupt
    with receiver.hand_over(bond_id) as never:
        never.never()
    with pytest.raises(ValueError), receiver.hand_over(bond_id) as never_and_raised:
        never_and_raised.never()
        raise ValueError
    outcomes = [
        store.decision(each.decision_ref).outcome for each in (executed, failed, never, never_and_raised)
    ]
    assert outcomes == ["executed", "failed", "never", "never"]
    entries = [entry for entry in store.history(bond_id=bond_id) if entry.outcome]
    assert [entry.outcome for entry in entries] == outcomes
    assert "a model" in json.dumps(entries[0].record)


def test_a_refused_hand_over_never_runs_its_block(receiver, store, bond_id):
    store.revoke(bond_id)
    with fails(Refused, "revoked"), receiver.hand_over(bond_id):
        pytest.fail("the block ran")


def test_the_blocks_exception_outranks_a_failure_to_record_it(receiver, store, bond_id):
    with pytest.raises(ValueError) as caught, receiver.hand_over(bond_id) as handover:
        assert store.record_outcome(handover.decision_ref, "executed").outcome == "executed"
        raise ValueError
    assert "already-settled" in caught.value.__notes__[0]


def test_history_verifies_and_exports(store, bond_id, tmp_path):
    head = store.verify_history().head
    store.revoke(bond_id)
    clean = store.verify_history(head)
    assert clean.head.seq > head.seq
    assert store.export_history(tmp_path / "log") == parabiont.verify_export(tmp_path / "log", head) == clean
    with fails(Unknown, "head-mismatch"):
        store.verify_history(parabiont.Head(head.seq, "0" * 64))
    with fails(Unknown, "head-mismatch"):
        parabiont.verify_export(tmp_path / "log", head._replace(hash="0" * 64))


def test_only_the_lenient_reader_goes_past_damage(store, bond_id, tmp_path):
    store.revoke(bond_id)
    with closing(sqlite3.connect(tmp_path / "bonds.db")) as database, database:
        for (trigger,) in database.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'trigger'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {trigger}")
        database.execute("UPDATE history SET record = 'junk' WHERE seq = 2")
    with fails(Unknown, "store-damaged"):
        store.history()
    assert 2 in [entry.seq for entry in store.history(lenient=True) if entry.damage]


def test_refusals_of_forgeries_are_listed(receiver, store):
    receiver.accept_batch([b"{}"] * 101)
    refusals = store.refusals()
    assert (refusals.kept, refusals.dropped) == (101, 0)
    assert [record["reason"] for record in refusals] == ["envelope-shape"] * 101


def test_a_receiver_with_an_identity_signs_receipts(issuer, verifier, store, identity, key):
    decision = Receiver(verifier, store, identity=identity).accept(pack(issuer).envelope)
    receipt = identity.public_key().verify_receipt(decision.receipt)
    assert (receipt.decision_ref, receipt.bond_id) == (decision.decision_ref, decision.bond_id)
    store.verify_history(receipt.head)
    with fails(Refused, "bad-signature"):
        key.public_key().verify_receipt(decision.receipt)


def test_an_outside_minter_refuses_or_signs(issuer, verifier, store, identity):
    receiver = Receiver(verifier, store, require_receipts=True)
    decision = receiver.accept(pack(issuer).envelope)
    with fails(Refused, "receipt-missing"):
        receiver.read(decision.bond_id)
    status = store.refuse_receipt(decision.decision_ref, "out of quota", owner="notary")
    assert (status.receipt_state, status.receipt_attempt.owner) == ("refused-by-minter", "notary")
    signature = Ed25519PrivateKey.from_private_bytes(bytes([7] * 32)).sign(status.statement)
    status = store.attach_receipt(decision.decision_ref, identity.public_key(), signature)
    assert base64.b64encode(signature) in status.receipt
    assert receiver.read(decision.bond_id).state[0].text == TEXT


def test_a_restore_undoes_no_closure(store, bond_id, tmp_path):
    head = store.backup(tmp_path / "backup.db").head
    with fails(Invalid, "file-unusable"):
        store.backup(tmp_path / "backup.db")
    store.revoke(bond_id)
    with Store.open(tmp_path / "backup.db") as backup:
        restored = backup.restore_to(tmp_path / "bonds.db")
    assert (restored.backup, restored.carried, restored.had_live_store) == (head, 1, True)
    assert [bond.state for bond in Store.open(tmp_path / "bonds.db").bonds()] == ["revoked"]


def test_another_stores_backup_needs_a_merge(store, bond_id, tmp_path):
    other = Store.open(tmp_path / "other.db", create=True)
    with fails(Invalid, "other-store"):
        store.restore_to(tmp_path / "other.db")
    store.restore_to(tmp_path / "other.db", merge=True)
    assert [bond.bond_id for bond in other.bonds()] == [bond_id]


def test_only_a_dry_run_prunes_by_a_later_clock(store, bond_id, tmp_path):
    later = store.at(2**40)
    assert (later.prune(dry_run=True).erased, later.prune_folder(tmp_path, dry_run=True)) == (1, 0)
    with fails(Invalid, "argument-invalid"):
        later.prune()


def test_no_repr_shows_item_text(issuer, receiver, bond_id):
    capsule, packed = receiver.read(bond_id), pack(issuer)
    holders = [capsule, capsule.state, capsule.render(), packed, issuer.renew(packed.envelope)]
    shown = repr([*holders, parabiont.inspect(packed.envelope)])
    assert TEXT not in shown and capsule.state[0].id in shown


def test_moving_retires_the_store(verifier, receiver, store, bond_id, tmp_path):
    assert store.undo_move().history == "clean"
    assert store.move_to(tmp_path / "moved.db").history == "clean"
    with fails(Unknown, "store-retired"):
        receiver.read(bond_id)
    assert Receiver(verifier, Store.open(tmp_path / "moved.db")).read(bond_id).state[0].text == TEXT
