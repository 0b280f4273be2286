"""Times calls for the harness; src/worker.rs has the protocol. Usage: worker.py SCENE"""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import parabiont
from peers import Peers

scene = Path(sys.argv[1])
policy = parabiont.Policy.load(scene / "policy.yaml")
key = parabiont.PrivateKey.load(scene / "issuer.pem")
issuer = parabiont.Issuer(policy, key)
peers = Peers(scene, policy)


def load_verifier():
    trusted = parabiont.PublicKey.load(scene / "issuer.pub.pem")
    return parabiont.Verifier(parabiont.Policy.load(scene / "policy.yaml"), [trusted])


verifier = load_verifier()


@cache
def store(path):
    return parabiont.Store.open(path)


@cache
def receiver(path):
    return parabiont.Receiver(verifier, store(path))


def verify(envelope):
    for item in verifier.verify(envelope).state:
        _ = item.text


def read(path, bond_id):
    for item in receiver(path).read(bond_id).state:
        _ = item.text


def hand_over(path, bond_id):
    with receiver(path).hand_over(bond_id) as handover:
        for item in handover.capsule.state:
            _ = item.text


def prune(path, now):
    with parabiont.Store.open(path) as opened, opened.at(int(now)) as later:
        if not later.prune().erased:
            raise RuntimeError("nothing had expired")


def attest(path):
    with parabiont.Node.start(store(path), "bench", key) as node:
        if not node.attest().refreshed:
            raise RuntimeError("nothing was attested")


# Each takes a call's files and then its words.
OPERATIONS = {
    "peer-verify": peers.verify,
    "peer-jwt": peers.verify_jwt,
    "peer-pack": peers.pack,
    "start-up": load_verifier,
    "verify": verify,
    "render": lambda envelope: verifier.verify(envelope).render(),
    "inspect": parabiont.inspect,
    "review": lambda candidate, *ids: parabiont.approve(candidate, ids),
    "pack": issuer.pack,
    "parcel": issuer.parcel,
    "renew": issuer.renew,
    "notice": issuer.notice,
    "publish": parabiont.publish,
    "accept": lambda signed, path: receiver(path).accept(signed),
    "read": read,
    "hand-over": hand_over,
    "revoke": lambda path, bond_id: store(path).revoke(bond_id),
    "list": lambda path: store(path).bonds(limit=100).items,
    "newest": lambda path: store(path).newest(),
    "history": lambda path: store(path).history(limit=100).items,
    "verify-history": lambda path: store(path).verify_history(),
    "export-history": lambda path, to: store(path).export_history(to),
    "backup": lambda path, to: store(path).backup(to),
    "prune": prune,
    "attest": attest,
}


def make_all(operation, calls):
    for arguments in calls:
        operation(*arguments)


def timed(pool, threads, work):
    processor, started = time.process_time_ns(), time.perf_counter_ns()
    others = [pool.submit(work) for _ in range(threads - 1)]
    work()
    for other in others:
        other.result()
    return [time.perf_counter_ns() - started, time.process_time_ns() - processor]


def at_depth(depth, call):
    """Goes through map, since a plain Python call takes no room on the C stack."""
    return next(map(at_depth, [depth - 1], [call])) if depth else call()


def main():
    depths = random.Random(0)
    with ThreadPoolExecutor() as pool:
        for request in map(json.loads, sys.stdin):
            calls = [
                [Path(file).read_bytes() for file in it["files"]] + it["words"]
                for it in request["calls"]
            ]
            work = partial(make_all, OPERATIONS[request["operation"]], calls)
            turn = partial(timed, pool, request["threads"], work)
            print(at_depth(depths.randrange(64), turn), flush=True)


main()
