"""The programs in examples/python."""

from support import ROOT, TEXT, VECTORS, python

import parabiont

EXAMPLES = ROOT / "examples/python"


def test_the_round_trip():
    assert python(EXAMPLES / "round_trip.py").splitlines() == [
        "withheld staging: credential",
        f"read branch: {TEXT}",
        "read flaky: Fix the flaky upload test before tagging 2.4.",
        "refused: revoked",
    ]


def test_the_loop_follows_a_renewal_and_stops_at_a_revocation():
    first, second, third = python(EXAMPLES / "loop.py").splitlines()
    assert first.startswith("step 1: ") and second.startswith("step 2: ")
    assert first.split("from bond ")[1] != second.split("from bond ")[1]
    assert third == "step 3: refused revoked"


def test_the_sender_publishes_a_line_and_its_notice(policy, key, store, folder, tmp_path):
    files = VECTORS / "base.yaml", key.save(tmp_path).private_key, ROOT / "examples/candidate.json"
    sent, renewed, revoked = python(
        EXAMPLES / "sender.py", folder, *files, input="send\nrenew\nrevoke\n"
    ).split()
    assert sent != renewed == revoked
    receiver = parabiont.Receiver(parabiont.Verifier(policy, key.public_key()), store)
    objects = [file.read_bytes() for file in folder.iterdir()]
    objects.sort(key=lambda each: (b"parabiont-notice" in each, b'"generation":1' in each))
    assert [decision.bond_id for decision in receiver.accept_batch(objects)] == [sent, renewed, revoked]
    assert [(bond.line, bond.state) for bond in store.bonds()] == [(sent, "revoked")] * 2
