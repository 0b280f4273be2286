"""The store inside hosts that fork, and that have a SQLite of their own.

Each test runs this file as the host, so that pytest's process is never forked and has no store open.
A host prints what was acknowledged to it, and the test then looks for all of that in the store.
"""

import atexit
import contextlib
import itertools
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import traceback
import uuid
from pathlib import Path

import parabiont
import pytest

NOW = 1_790_000_000
POLICY = parabiont.Policy.load(
    Path(__file__).resolve().parents[1] / "vectors/base.yaml"
)
KEY = parabiont.PrivateKey.from_raw(bytes(range(32)))
ISSUER = parabiont.Issuer(POLICY, KEY)
VERIFIER = parabiont.Verifier(POLICY, [KEY.public_key()], clock=NOW)
ITEM = {
    "id": "cut",
    "kind": "fact",
    "topic": "release",
    "labels": ["technical"],
    "text": "On Mondays.",
}
CANDIDATE = {"version": "parabiont-candidate/v0.1", "items": [ITEM]}
REVIEW = parabiont.approve(CANDIDATE, ["cut"])

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has the locks that this needs"
)


def bond(number):
    return str(uuid.UUID(int=number))


def outcome(call, *arguments):
    try:
        call(*arguments)
    except parabiont.Error as error:
        return error.reason
    return "ok"


class Agent:
    def __init__(self, path="bonds.db"):
        self.store = parabiont.Store.open(path, create=True)
        self.receiver = parabiont.Receiver(VERIFIER, self.store)

    def accept(self, number):
        self.receiver.accept(
            ISSUER.pack(CANDIDATE, REVIEW, bond_id=bond(number), now=NOW).envelope
        )
        os.write(1, f"{number} ok\n".encode())

    def revoke(self, number):
        self.store.revoke(bond(number))
        os.write(1, f"{number} revoked\n".encode())

    def work(self, first):
        """Ends on an acceptance, which stays in the log; a revocation would fold the log into the file."""
        self.accept(first)
        self.revoke(first)
        self.accept(first + 1)

    def read(self, number):
        return outcome(self.receiver.read, bond(number))

    def close(self):
        self.receiver.close()
        self.store.close()


def fork(work):
    """Runs `work` in a child that never closes anything. A failure shows on standard error."""
    child = os.fork()
    if child == 0:
        signal.alarm(100)
        try:
            work()
        finally:
            if sys.exception():
                traceback.print_exc()
            os._exit(0)
    return child


def look_with_sqlite3():
    with contextlib.closing(sqlite3.connect("bonds.db", timeout=30)) as connection:
        assert connection.execute("SELECT count(*) FROM history").fetchone()[0] > 0


@contextlib.contextmanager
def meanwhile(*chores):
    """Repeats each chore on a thread of its own. A failure shows on standard error."""
    over = threading.Event()

    def repeat(chore):
        while not over.is_set():
            chore()

    threads = [threading.Thread(target=repeat, args=[chore]) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        for thread in threads:
            thread.join()


def run_elsewhere(*arguments, **options):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", __file__, *arguments]
    return subprocess.run(command, timeout=120, check=False, **options)


def preforking_server(handles):
    agent = Agent()
    agent.work(0)
    (parent_gone, parent_alive), (started, starting) = os.pipe(), os.pipe()

    def worker(first):
        os.close(parent_alive)
        own = agent if handles == "inherited" else Agent()
        own.work(first)
        os.close(starting)
        os.read(parent_gone, 1)
        own.accept(first + 2)

    for first in (10, 20, 30, 40):
        fork(lambda first=first: worker(first))
    os.close(starting)
    os.read(started, 1)
    agent.accept(2)
    agent.close()


def forks_among_busy_threads():
    agent, numbers = Agent(), itertools.count(1000, 2)
    with meanwhile(
        lambda: agent.work(next(numbers)), agent.store.bonds, lambda: Agent().close()
    ):
        for first in range(0, 40, 2):
            assert os.waitpid(fork(lambda first=first: agent.work(first)), 0)[1] == 0
            assert [agent.read(first), agent.read(first + 1)] == ["revoked", "ok"]
    atexit.register(lambda: os.waitpid(fork(lambda: agent.accept(40)), 0))


def forks_while_a_call_waits_for_the_store():
    """The store is let go only after the fork, so a fork that waited would make the call give up."""
    agent = Agent()
    agent.accept(0)
    hold = "import sqlite3; c = sqlite3.connect('bonds.db'); c.execute('BEGIN IMMEDIATE'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as holder:
        holder.stdout.readline()
        waiting = threading.Thread(target=agent.revoke, args=[0])
        waiting.start()
        for _ in range(20):
            os.waitpid(fork(lambda: agent.read(0)), 0)
        holder.communicate(b"\n")
    waiting.join()


def parent_killed_while_it_holds_a_node():
    agent = Agent()
    node = parabiont.Node.start(agent.store, "agent")
    (parent_gone, parent_alive), (tried, trying) = os.pipe(), os.pipe()
    parent = os.getpid()

    def heir():
        os.close(parent_alive)
        assert outcome(parabiont.Node.start, agent.store, "agent") == "node-busy"
        os.close(trying)
        os.read(parent_gone, 1)
        # A dying process closes its files one by one, and has no children once it is done.
        while os.getppid() == parent:
            os.sched_yield()
        assert outcome(parabiont.Node.start, agent.store, "agent") == "ok"
        agent.work(0)

    with node:
        fork(heir)
        os.close(trying)
        os.read(tried, 1)
        os.kill(parent, signal.SIGKILL)


def sqlite3_looks_between_calls():
    agent = Agent()
    for first in (0, 10):
        agent.work(first)
        look_with_sqlite3()
        agent.accept(first + 2)
        run_elsewhere("revoker", str(first + 2))
        assert agent.read(first + 2) == "revoked"
    agent.accept(20)
    os._exit(0)


def sqlite3_was_there_first():
    Agent().work(0)
    with contextlib.closing(sqlite3.connect("bonds.db")) as connection:
        (before,) = connection.execute("SELECT count(*) FROM history").fetchone()
        agent = Agent()
        agent.work(10)
        assert connection.execute("SELECT count(*) FROM history").fetchone()[0] > before
    agent.accept(20)
    os._exit(0)


def sqlite3_looks_during_calls():
    agent, numbers = Agent(), itertools.count(1000, 2)
    for number in range(60):
        agent.accept(number)

    def scan():
        assert all(listed.state != "unknown" for listed in agent.store.bonds())
        agent.store.verify_history()

    def look():
        # Its locks do not hold off the library in the same process, so its own read can fail.
        with contextlib.suppress(sqlite3.DatabaseError):
            look_with_sqlite3()

    with meanwhile(look, scan, lambda: agent.work(next(numbers))):
        run_elsewhere("revoker", *map(str, range(60)))
    os._exit(0)


def revoker(*numbers):
    agent = Agent()
    for number in numbers:
        agent.revoke(int(number))
    agent.close()


@pytest.mark.parametrize(
    ("host", "bonds"),
    [
        ("preforking_server inherited", 15),
        ("preforking_server own", 15),
        ("forks_among_busy_threads", 41),
        ("forks_while_a_call_waits_for_the_store", 1),
        ("parent_killed_while_it_holds_a_node", 2),
        pytest.param("sqlite3_looks_between_calls", 7, marks=linux_only),
        pytest.param("sqlite3_was_there_first", 5, marks=linux_only),
        pytest.param("sqlite3_looks_during_calls", 60, marks=linux_only),
    ],
)
def test_nothing_acknowledged_is_lost(tmp_path, host, bonds):
    # The pipes stay open, and so this waits, until the host's last orphan has gone.
    done = run_elsewhere(*host.split(), cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        -signal.SIGKILL if "killed" in host else 0,
        "",
    )
    acknowledged = {
        int(number): state for number, state in map(str.split, done.stdout.splitlines())
    }
    assert sum(number < 1000 for number in acknowledged) == bonds

    with contextlib.closing(Agent(tmp_path / "bonds.db")) as agent:
        assert {number: agent.read(number) for number in acknowledged} == acknowledged
        agent.store.verify_history()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
