"""Threads, asyncio, closing, forking and the interpreter's exit."""

import asyncio
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import NOW, TEXT, UNSEEN, VECTORS, fails, pack, python

import parabiont
from parabiont import Invalid, Refused


def test_threads_share_handles_and_get_their_own_results(issuer, verifier, receiver):
    def work(number):
        packed = pack(issuer, f"text {number}")
        with fails(Refused, "expired"):
            verifier.verify(packed.envelope, NOW + 600)
        return receiver.read(receiver.accept(packed.envelope).bond_id).state[0].text

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(64))) == [f"text {number}" for number in range(64)]


def test_to_thread_accepts_an_envelope_once(issuer, receiver):
    async def race(envelope):
        calls = [asyncio.to_thread(receiver.accept, envelope) for _ in range(8)]
        return await asyncio.gather(*calls, return_exceptions=True)

    results = asyncio.run(race(pack(issuer).envelope))
    assert sorted(getattr(each, "reason", "accepted") for each in results) == ["accepted"] + ["replay"] * 7


def test_a_closed_handle_is_invalid(policy, key, issuer, verifier, store, receiver):
    public, node, envelope = key.public_key(), parabiont.Node.start(store, "planner"), pack(issuer).envelope
    uses = [
        (node, node.attest),
        (receiver, lambda: receiver.accept(envelope)),
        (store, lambda: store.revoke(UNSEEN)),
        (verifier, lambda: verifier.verify(envelope)),
        (issuer, lambda: pack(issuer)),
        (public, lambda: parabiont.Verifier(policy, public)),
        (key, key.to_pem),
        (policy, lambda: policy.check_tool("context_read", bytes=1)),
    ]
    for handle, use in uses:
        with handle:
            pass
        handle.close()
        with fails(Invalid, "argument-invalid") as caught:
            use()
        assert caught.value.message == f"{type(handle).__name__}: it is closed"


def test_a_handle_outlives_what_it_was_built_from(policy, key, issuer, verifier, store, receiver):
    for handle in policy, key, verifier, store:
        handle.close()
    receiver.accept(pack(issuer).envelope)
    with receiver.hand_over(newest=True) as handover:
        receiver.close()
    assert TEXT in handover.capsule.render().text


def test_closing_releases_the_files_though_errors_are_kept(issuer, verifier, tmp_path):
    with (
        parabiont.Store.open(tmp_path / "own.db", create=True) as store,
        parabiont.Receiver(verifier, store) as receiver,
    ):
        receiver.accept(pack(issuer).envelope)
        with receiver.hand_over(newest=True) as handover:
            kept = [handover]
        for attempt in receiver.read, receiver.accept, store.decision:
            with pytest.raises(parabiont.Error) as caught:
                attempt(UNSEEN)
            kept.append(caught)
        assert (tmp_path / "own.db-wal").exists()
    # SQLite removes its log when the last connection closes.
    assert not (tmp_path / "own.db-wal").exists()


def test_a_call_in_flight_survives_close(issuer, verifier, folder, tmp_path):
    receiver = parabiont.Receiver(verifier, parabiont.Store.open(tmp_path / "own.db", create=True))
    first = pack(issuer)
    with ThreadPoolExecutor() as pool:
        entered = threading.Event()
        waiting = pool.submit(lambda: (entered.set(), receiver.receive(folder, wait_ms=30_000))[1])
        entered.wait()
        time.sleep(0.3)
        receiver.close()
        parabiont.publish(first.envelope, folder, now=NOW)
        assert waiting.result().items[0].decision.bond_id == first.bond_id


def test_a_forked_child_shares_the_store(issuer, receiver, store):
    bond_id = receiver.accept(pack(issuer).envelope).bond_id
    child = multiprocessing.get_context("fork").Process(target=store.revoke, args=(bond_id,))
    child.start()
    child.join()
    with fails(Refused, "revoked"):
        receiver.read(bond_id)


def test_the_interpreter_exits_cleanly_with_handles_in_use(issuer, tmp_path):
    program = """
import atexit, sys, threading
atexit.register(lambda: print(receiver.read(bond_id).state[0].text))
import parabiont

policy = parabiont.Policy.load(sys.argv[1] + "/base.yaml")
verifier = parabiont.Verifier(policy, parabiont.PublicKey.load(sys.argv[1] + "/issuer.pub.pem"), clock=int(sys.argv[2]))
receiver = parabiont.Receiver(verifier, parabiont.Store.open("bonds.db", create=True))
bond_id = receiver.accept(sys.argv[3]).bond_id
cycle = [receiver.read(bond_id), receiver]
cycle.append(cycle)
running = threading.Barrier(4)

def spin(call, argument):
    running.wait()
    while True:
        call(argument)

for work in (verifier.verify, sys.argv[3]), (receiver.read, bond_id), (receiver.read, bond_id):
    threading.Thread(target=spin, args=work, daemon=True).start()
running.wait()
"""
    assert python("-c", program, VECTORS, NOW, pack(issuer).envelope.decode(), cwd=tmp_path) == TEXT + "\n"
