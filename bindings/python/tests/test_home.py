"""Homes: sharing, keeping fresh, withdrawing, and Python's idioms around those."""

import asyncio
import logging
import multiprocessing
import pickle
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import NOW, TEXT, fails, pack

import parabiont
from parabiont import Absent, Home, Invalid, Unknown, _home

NOTES = f"# Release\n{TEXT}\n\n# Staging\nSet DB_PASS=hunter2x9.\n"


def everything(draft):
    return [item.id for item in draft.items]


def befriend(one, other):
    one.trust(Path(other.path, "card.json"))
    other.trust(Path(one.path, "card.json"))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def down(home):
    inbox = Path(home.path, "inbox")
    away = inbox.rename(inbox.with_name("away"))
    yield
    away.rename(inbox)


@contextmanager
def writers_waiting(database):
    """Another process holds the writers' lock of a store."""
    program = "import fcntl, sys; fcntl.lockf(lock := open(sys.argv[1], 'r+'), fcntl.LOCK_EX, 1); input('!')"
    command = [sys.executable, "-c", program, f"{database}-lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.read(1) == b"!"
        yield
        holder.communicate(b"\n")


@pytest.fixture
def planner(tmp_path):
    with Home.init(tmp_path / "planner") as home:
        yield home


@pytest.fixture
def builder(tmp_path, planner):
    with Home.init(tmp_path / "builder") as home:
        befriend(planner, home)
        yield home


@pytest.fixture
def handoff(tmp_path):
    (tmp_path / "HANDOFF.md").write_text(NOTES)
    return tmp_path / "HANDOFF.md"


def test_a_file_is_shared_updated_and_withdrawn(planner, builder, handoff):
    assert builder.context().text == ""
    (share,) = planner.share(handoff, to="builder", approve=everything)
    assert (share.name, share.peer, share.state, share.items) == ("handoff", "builder", "delivered", 2)
    text = Home.open(builder.path).context().text
    assert TEXT in text and "DB_PASS=[secret]" in text and "hunter2x9" not in text

    handoff.write_text(NOTES.replace("Mondays", "Fridays"))
    planner.share(handoff, approve=everything)
    text = builder.context().text
    assert "Fridays" in text and "Mondays" not in text

    assert planner.withdraw("handoff")[0].state == "withdrawn"
    assert builder.context().text == ""


@pytest.mark.parametrize("ids", ["release", ["release"], {"release"}, iter(["release"])])
def test_only_the_approved_ids_travel(planner, builder, handoff, ids):
    planner.share(handoff, to=["builder"], approve=lambda draft: ids)
    text = builder.context().text
    assert TEXT in text and "DB_PASS" not in text


@pytest.mark.parametrize("answer", [None, True, "", "yes", b"release", {"release": False}, [1]])
def test_an_answer_that_is_not_ids_neither_sends_nor_withdraws(planner, builder, handoff, answer):
    planner.share("# Old\nAs before.", name="handoff", to="builder", approve=everything)
    before = builder.context().text
    with fails(Invalid, "argument-invalid"):
        planner.share(handoff, name="handoff", approve=lambda draft: answer)
    assert builder.context().text == before != ""


def test_nothing_travels_without_a_review(planner, builder, handoff):
    with pytest.raises(TypeError, match="approve"):
        planner.share(handoff, to="builder")
    with fails(Invalid, "argument-invalid"):
        planner.share(handoff, to="builder", approve=True)
    assert planner.drafts() == ()
    with pytest.raises(ZeroDivisionError):
        planner.share(handoff, to="builder", approve=lambda draft: 1 / 0)
    assert builder.context().text == ""

    (draft,) = planner.drafts()
    planner.approve_all(draft.id)
    assert TEXT in builder.context().text
    assert planner.share(handoff, approve=lambda draft: [])[0].state == "withdrawn"
    assert builder.context().text == ""


@pytest.mark.parametrize(
    "notes", [TEXT, TEXT.encode(), [{"role": "user", "content": TEXT}], {"items": [{"text": TEXT}]}]
)
def test_anything_but_a_path_is_the_notes_themselves(planner, builder, notes):
    draft = planner.propose(notes, to="builder", name="plan", for_seconds=60)
    assert (draft.name, draft.to, draft.for_seconds) == ("plan", ("builder",), 60)
    assert TEXT in draft.items[0].text


def test_a_file_name_in_a_string_is_not_read(planner, builder, handoff):
    with fails(Invalid, "argument-invalid") as caught:
        planner.propose(str(handoff), to="builder")
    assert "as a path" in caught.value.message


@pytest.mark.parametrize("notes", [None, 7, True])
def test_a_value_that_is_no_notes_is_not_shared_as_its_json(planner, builder, notes):
    with fails(Invalid, "argument-invalid"):
        planner.propose(notes, to="builder", name="plan")


def test_a_format_and_a_topic_reach_the_library(planner, builder, handoff):
    with fails(Invalid, "candidate-invalid"):
        planner.propose(handoff, to="builder", format="json")
    with fails(parabiont.Error, "nothing-to-pack") as caught:
        planner.propose(handoff, to="builder", topic="gossip")
    assert [item.id for item in caught.value.withheld] == ["release", "staging"]


def test_context_selects_senders_keeps_a_budget_and_names_its_consumer(planner, builder, handoff, tmp_path):
    tester = Home.init(tmp_path / "tester")
    befriend(tester, builder)
    planner.share(handoff, to="builder", approve=everything)
    tester.share("All green.", name="run", to="builder", approve=everything)

    text = builder.context(senders="tester", consumer="a model").text
    assert "All green." in text and TEXT not in text
    assert [held.sender for held in builder.status(consumer="a model").held] == ["tester"]
    assert builder.context(senders=[]).text == ""
    whole = builder.context(senders=["planner", "tester"]).text
    assert whole == builder.context().text
    cut = builder.context(max_bytes=len(whole) - 1)
    assert cut.omitted and len(cut.text) < len(whole)


def test_a_mistyped_name_is_absent(planner, builder, handoff, tmp_path):
    with fails(Absent, "home-absent"):
        Home.open(tmp_path / "planer")
    with fails(Absent, "peer-absent") as caught:
        planner.propose(handoff, to="bilder")
    assert "did you mean builder" in caught.value.message
    with fails(Absent, "peer-absent"):
        builder.context(senders="")


def test_a_withdrawal_is_unknown_until_it_is_delivered(planner, builder, handoff):
    planner.share(handoff, to="builder", approve=everything)
    assert TEXT in builder.context().text
    with down(builder), fails(Unknown, "undelivered") as caught:
        planner.withdraw("handoff")
    assert [(share.peer, share.state) for share in caught.value.shares] == [("builder", "withdrawing")]
    assert planner.sync().delivered == 1
    assert builder.context().text == ""


def test_keep_fresh_renews_at_once_and_stops_promptly(planner, builder, handoff, monkeypatch):
    monkeypatch.setattr(_home, "_SYNC_EVERY_SECONDS", 600)
    planner.share(handoff, to="builder", approve=everything)
    first, later, threads = builder.context().text, int(time.time()) + 7200, threading.active_count()
    assert builder.at(later).context().text == ""
    started = time.monotonic()
    with planner.at(later).keep_fresh():
        eventually(lambda: builder.at(later).context().text == first)
    assert time.monotonic() - started < 60
    assert threading.active_count() == threads


def test_keep_fresh_logs_each_change_once_and_goes_on(planner, monkeypatch, caplog):
    monkeypatch.setattr(_home, "_SYNC_EVERY_SECONDS", 0.01)
    caplog.set_level(logging.INFO, "parabiont")
    syncs, sync = [], planner.sync
    planner.sync = lambda: syncs.append(1) or sync()
    with planner.keep_fresh():
        for outage in (1, 2):
            with down(planner):
                enough = len(syncs) + 5
                eventually(lambda enough=enough: len(syncs) >= enough)
                assert planner.status().problems
            eventually(lambda outage=outage: caplog.text.count("syncs again") == outage)
    warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert all("planner could not sync" in message and "inbox" in message for message in warnings)
    assert 2 <= len(warnings) <= 4  # A sync that the rename interrupts may fail in other words.


def test_async_keep_fresh_ends_with_its_cancelled_task(planner):
    async def work(entered):
        async with planner.keep_fresh() as home:
            entered.set_result(home)
            await asyncio.Event().wait()

    async def main():
        entered = asyncio.Future()
        task = asyncio.create_task(work(entered))
        assert await entered is planner
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert "parabiont planner" not in [thread.name for thread in threading.enumerate()]

    asyncio.run(main())
    assert planner.status().synced_at is not None


@pytest.mark.parametrize("outcome", ["executed", "failed", "never"])
def test_async_hand_over_lets_the_loop_run_and_records_the_outcome(
    issuer, receiver, store, tmp_path, outcome
):
    bond_id, seen = receiver.accept(pack(issuer)).bond_id, []

    async def work():
        async with receiver.hand_over(bond_id) as handover:
            seen.append(handover.capsule.state[0].text)
            if outcome == "failed":
                asyncio.current_task().cancel()
                await asyncio.sleep(60)

    async def main():
        with writers_waiting(tmp_path / "bonds.db"):
            task = asyncio.create_task(work())
            await asyncio.sleep(0.1)
            assert not task.done() and not seen
            if outcome == "never":
                task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() == (outcome != "executed")

    asyncio.run(main())
    assert seen == ([] if outcome == "never" else [TEXT])
    assert [entry.outcome for entry in store.history(bond_id=bond_id) if entry.outcome] == [outcome]


def test_a_refused_async_hand_over_never_runs_its_block(issuer, receiver, store):
    bond_id = receiver.accept(pack(issuer)).bond_id
    store.revoke(bond_id)

    async def main():
        async with receiver.hand_over(bond_id):
            pytest.fail("the block ran")

    with fails(parabiont.Refused, "revoked"):
        asyncio.run(main())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_worker_process_gets_the_home_and_its_clock(planner, builder, handoff, method):
    planner.at(NOW).share(handoff, to="builder", approve=everything)
    workers = ProcessPoolExecutor(1, multiprocessing.get_context(method))
    with builder.at(NOW).keep_fresh(), workers:
        assert TEXT in workers.submit(Home.context, builder.at(NOW)).result(60).text
        assert workers.submit(Home.context, builder.at(NOW + 7200)).result(60).text == ""
        workers.submit(Home.withdraw, planner.at(NOW), "handoff").result(60)
    assert builder.at(NOW).context().text == ""


def test_a_pickle_outlasts_a_change_of_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pickled = pickle.dumps(Home.init("planner"))
    monkeypatch.chdir(tmp_path.parent)
    home = pickle.loads(pickled)
    assert (home.name, home.now) == ("planner", None)


def test_a_closed_home_says_so(planner):
    assert repr(planner.at(NOW)) == f"<Home planner in {planner.path!r}, at {NOW}>"
    planner.close()
    assert repr(planner) == "<Home, closed>"
    for use in (planner.context, planner.keep_fresh().__enter__, lambda: pickle.dumps(planner)):
        with fails(Invalid, "argument-invalid"):
            use()


def test_a_homes_parts_say_what_they_are(planner, key):
    assert repr(planner.policy()) == "<Policy policy_id='home' audience='planner' purpose='shared-notes'>"
    assert key.public_key().fingerprint in repr(key.public_key())
    assert repr(key) == "<PrivateKey>"


def test_a_peer_with_a_url_is_served_by_hand_and_no_repr_shows_text(planner, tmp_path):
    remote = Home.init(tmp_path / "remote", address="https://remote.invalid/")
    befriend(planner, remote)
    draft = planner.propose(TEXT, name="plan", to="remote")
    assert planner.approve_all(draft.id)[0].state == "waiting"
    (outgoing,) = planner.outgoing()
    remote.accept(outgoing.objects[0])
    planner.delivered(outgoing.id)
    assert planner.outgoing() == ()
    assert TEXT in remote.context().text
    assert "release branch" not in repr([draft, outgoing, remote.context(), remote.status()])


def test_a_home_imports_the_revocations_of_the_reference(tmp_path):
    bond_id = "4b2125fd-258d-43b8-85a8-dbb2c70a514d"
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database, database:
        database.execute("CREATE TABLE bonds (id TEXT, expires INTEGER, revoked INTEGER, capsule TEXT)")
        database.execute("INSERT INTO bonds VALUES (?, 0, 1, '{}')", [bond_id])
    home = Home.init(tmp_path / "builder")
    assert home.store().import_revocations(tmp_path / "state.sqlite").revoked == 1
    with pytest.raises(parabiont.Refused, match="revoked"):
        home.receiver().read(bond_id)
