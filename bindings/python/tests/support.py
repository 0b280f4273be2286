"""What the tests share: one key, one policy, one clock."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import parabiont

ROOT = Path(__file__).resolve().parents[3]
VECTORS = ROOT / "tests/vectors"
NOW = 1_790_000_000
UNSEEN = "00000000-0000-4000-8000-000000000000"
TEXT = "The release branch is cut on Mondays."


def vectors(name):
    lines = [json.loads(line) for line in (VECTORS / f"{name}.jsonl").read_bytes().split(b"\n") if line]
    assert lines
    return lines


def candidate_of(*texts):
    items = [
        {"id": f"item-{at}", "kind": "fact", "topic": "release", "labels": ["technical"], "text": text}
        for at, text in enumerate(texts)
    ]
    return {"version": "parabiont-candidate/v0.1", "items": items}


def pack(issuer, *texts, now=NOW, **options):
    """Approves every text, and packs them."""
    candidate = candidate_of(*texts or [TEXT])
    review = parabiont.approve(candidate, (item["id"] for item in candidate["items"]))
    return issuer.pack(candidate, review, now=now, **options)


@contextmanager
def fails(kind, reason):
    with pytest.raises(kind) as caught:
        yield caught
    assert caught.value.reason == reason, caught.value


def python(*arguments, **options):
    """Runs another interpreter, which must end cleanly and quietly, and returns what it printed."""
    command = [sys.executable, "-X", "dev", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@contextmanager
def serving(*command):
    """Runs a server whose first line ends in its URL, and gives that and the rest of its output."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1], server.stdout
        finally:
            server.terminate()


def flags(store, policy=VECTORS / "base.yaml"):
    """The flags of a receiver that trusts the tests' key, at the tests' time."""
    key = f"planner={VECTORS}/issuer.pub.pem"
    return ["--policy", str(policy), "--public-key", key, "--store", str(store), "--now", str(NOW)]
