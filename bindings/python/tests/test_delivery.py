"""Parcels, lines, folders, triage and handoff."""

import json
import threading

import pytest
from support import NOW, TEXT, fails, pack

import parabiont
from parabiont import Refused


def test_renewal_supersedes_and_a_notice_closes_the_line(issuer, receiver):
    first = issuer.parcel(pack(issuer, now=NOW - 100).envelope, priority="urgent")
    second = issuer.renew(first.parcel, now=NOW)
    assert second[2:] == (first.bond_id, 1, NOW + 600)
    parent = json.loads(second.parcel)
    third = issuer.parcel(pack(issuer, "changed", updates=parent).envelope, renews=parent)
    assert ".urgent." in parabiont.inspect(third.parcel).name
    for sealed in first, second, third:
        receiver.accept(sealed.parcel)
    with fails(Refused, "superseded"):
        receiver.read(first.bond_id)
    assert receiver.read(first.bond_id, latest=True).state[0].text == "changed"
    with receiver.hand_over(first.bond_id, latest=True) as handover:
        assert handover.capsule.bond_id == third.bond_id

    receiver.accept(issuer.notice(first.parcel, now=NOW))
    with fails(Refused, "revoked"):
        receiver.read(first.bond_id, latest=True)
    assert (
        receiver.accept(issuer.parcel(pack(issuer).envelope, fork_of=third.parcel).parcel).decision == "fork"
    )


def test_a_folder_is_drained_whole_or_by_page(issuer, receiver, folder):
    ids = {pack_into(issuer, folder) for _ in range(3)}
    page = receiver.receive(folder, limit=1)
    (folder / "notes.txt").write_text("no signed object")
    *rest, left = sorted(receiver.receive(folder, after=page.next), key=lambda each: each.name)
    assert {each.decision.bond_id for each in [*page, *rest] if each.fate == "removed"} == ids
    assert (left.name, left.fate, left.decision, type(left.error)) == ("notes.txt", "left", None, Refused)


def test_receive_goes_past_the_librarys_page(issuer, receiver, folder):
    for number in range(4096):
        (folder / f"0{number}").touch()
    bond_id = pack_into(issuer, folder)
    assert receiver.receive(folder).items[-1].decision.bond_id == bond_id


def pack_into(issuer, folder):
    packed = pack(issuer)
    parabiont.publish(packed.envelope, folder, now=NOW)
    return packed.bond_id


def test_receive_waits_with_the_gil_released(issuer, receiver, folder):
    sender = threading.Timer(0.05, pack_into, (issuer, folder))
    sender.start()
    assert [each.fate for each in receiver.receive(folder, wait_ms=30_000)] == ["removed"]
    sender.join()


@pytest.mark.parametrize("form", [lambda note: note, parabiont.Notification.to_json])
def test_a_notification_picks_one_object(issuer, receiver, folder, form):
    pack_into(issuer, folder)
    note = parabiont.publish(pack(issuer).envelope, folder, priority="urgent", from_agent="planner", now=NOW)
    assert (note.from_agent, note.to_agent) == ("planner", "build-agent")
    (handled,) = receiver.receive(folder, notification=form(note))
    assert handled.name == note.metadata.envelope_name and ".urgent." in handled.name
    assert receiver.accept(pack(issuer).envelope, notification=form(note)).decision == "continue"


def test_what_is_set_aside_is_retried_or_pruned(policy, identity, receiver, store, folder):
    stranger = parabiont.Issuer(policy, identity)
    pack_into(stranger, folder)
    assert [(each.fate, each.error.reason) for each in receiver.receive(folder)] == [
        ("set-aside", "bad-signature")
    ]
    assert (store.prune_folder(folder), store.at(NOW + 600).prune_folder(folder)) == (0, 1)
    bond_id = pack_into(stranger, folder)
    receiver.receive(folder)
    trusting = parabiont.Receiver(parabiont.Verifier(policy, identity.public_key(), clock=NOW), store)
    assert [each.decision.bond_id for each in trusting.receive(folder, retry=True)] == [bond_id]


def test_questions_are_listed_probed_and_answered(issuer, receiver, store):
    for _ in range(2):
        parcel = issuer.parcel(pack(issuer).envelope).parcel
        with fails(Refused, "triage"):
            receiver.accept(parcel, name=parabiont.inspect(parcel).name.replace("normal", "urgent"))
    first, second = store.questions()
    assert (first.state, first.disagreements) == ("open", ("name",))
    assert store.report_probe(first.decision_ref, "pager", answered=False).state == "escalated"
    assert receiver.read(receiver.answer(first.decision_ref, yes=True).bond_id).state[0].text == TEXT
    assert receiver.answer(second.decision_ref, yes=False) is None
    assert not store.questions()
    assert [each.state for each in store.questions(all=True)] == ["approved", "declined"]


def test_a_handoff_moves_the_object_and_its_line(issuer, receiver, store, folder, tmp_path):
    (second := tmp_path / "second").mkdir()
    sender, packed = parabiont.Store.open(tmp_path / "sender.db", create=True), pack(issuer)
    (note,) = sender.publish(packed.envelope, folder, from_agent="planner", now=NOW)

    def hand_off(now):
        name = note.metadata.envelope_name
        return sender.at(now).hand_off(folder, name, window_seconds=10, to=second, preserved=["content"])

    assert hand_off(NOW) == parabiont.Handoff("waiting", NOW + 10, None)
    assert hand_off(NOW + 11).notification.metadata.envelope_name == note.metadata.envelope_name
    receiver.receive(second)
    assert receiver.read(packed.bond_id).state[0].text == TEXT
    sender.publish(issuer.notice(packed.envelope, now=NOW), folder, now=NOW)
    receiver.receive(second)
    assert [bond.state for bond in store.bonds()] == ["revoked"]


def test_a_watch_reports_each_file_once_until_the_receiver_closes(issuer, receiver, tmp_path):
    (inbox := tmp_path / "watched").mkdir()
    (inbox / "stray").write_text("junk")
    files = receiver.watch(inbox)
    assert next(files).fate == "left"
    parabiont.publish(pack(issuer).envelope, inbox, now=NOW)
    assert next(files).fate == "removed"
    receiver.close()
    assert list(files) == []
