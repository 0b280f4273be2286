"""One bond through every interface."""

import sys

import parabiont
import pytest

KEYS = ["policy.yaml", "keys/issuer.pub.pem"]


def go_receiver(desk):
    (desk.path / "inbox").mkdir()
    program = desk.build_go(desk.root / "examples/go/receiver")
    return desk.start(program, "inbox", *KEYS, "bonds.db")


def test_python_packs_go_accepts_c_verifies_and_the_command_line_revokes(
    desk, monkeypatch
):
    monkeypatch.chdir(desk.path)
    policy = parabiont.Policy.load("policy.yaml")
    key = parabiont.PrivateKey.load("keys/issuer.pem")
    documents = [
        (desk.path / name).read_bytes() for name in ("candidate.json", "review.json")
    ]
    packed = parabiont.Issuer(policy, key).pack(*documents)

    with go_receiver(desk) as go:
        parabiont.publish(packed.envelope, "inbox")
        assert go.stdout.readline() == f"read {packed.bond_id} 2\n"

        (desk.path / "packed.json").write_bytes(packed.envelope)
        verify = desk.build_c(desk.root / "examples/c/verify.c")
        assert "cut on Mondays" in desk.run(verify, *KEYS, "packed.json")

        verifier = parabiont.Verifier(policy, [key.public_key()])
        receiver = parabiont.Receiver(verifier, parabiont.Store.open("bonds.db"))
        assert receiver.read(packed.bond_id).state[0].id == "branch"
        desk.run("parabiont", "revoke", packed.bond_id, "--store", "bonds.db")
        with pytest.raises(parabiont.Refused) as refusal:
            receiver.read(packed.bond_id)
        assert refusal.value.reason == "revoked"
    assert go.returncode == 0


def test_a_python_sender_and_a_go_receiver_hand_over_renew_and_revoke_through_a_folder(
    desk,
):
    sender = [sys.executable, desk.root / "examples/python/sender.py", "inbox"]
    with (
        go_receiver(desk) as go,
        desk.start(
            *sender, "policy.yaml", "keys/issuer.pem", "candidate.json"
        ) as python,
    ):

        def order(word):
            python.stdin.write(f"{word}\n")
            return python.stdout.readline().strip(), go.stdout.readline().strip()

        (first, read_first), (second, read_second) = order("send"), order("renew")
        assert (read_first, read_second) == (f"read {first} 2", f"read {second} 2")
        assert first != second
        assert order("revoke")[1] == "refused revoked"
    assert (python.returncode, go.returncode) == (0, 0)
    assert [file.name for file in (desk.path / "inbox").iterdir()] == [".store"]
