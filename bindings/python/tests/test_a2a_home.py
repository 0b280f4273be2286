"""Homes that have no disk in common, and share over A2A."""

import asyncio
import json
import os
import socket
import time
from pathlib import Path

import httpx
import pytest
from support import TEXT, VECTORS, fails, serving

from parabiont import Home, Policy, Unknown
from parabiont.a2a import create_app, keep_delivering


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def free_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"


def pair(folder, builder_url, planner_url="http://planner.test/"):
    planner = Home.init(folder / "planner", address=planner_url)
    builder = Home.init(folder / "builder", address=builder_url)
    planner.trust_card(Path(builder.path, "card.json").read_bytes())
    builder.trust_card(Path(planner.path, "card.json").read_bytes())
    return planner, builder


def share(home, notes, to="builder"):
    home.approve_all(home.propose(notes, to=to, name="plan").id)


def standing(home, peer="builder"):
    (share,) = [share for share in home.status().shares if share.peer == peer]
    return share


def deliver_until(condition, home, transport=None):
    async def run():
        async with httpx.AsyncClient(transport=transport) as http, keep_delivering(home, http_client=http):
            await asyncio.to_thread(eventually, condition)

    asyncio.run(run())


def test_two_processes_share_update_and_withdraw_while_the_receiver_is_down(tmp_path):
    builder_url = free_url()
    planner, builder = pair(tmp_path, builder_url, free_url())

    def serve(home):
        return serving("parabiont", "serve", "--home", home.path)

    with serve(planner):
        with serve(builder) as (url, _):
            assert url == builder_url
            for notes in "Cut on Mondays.", "Cut on Tuesdays.":
                share(planner, notes)
                eventually(lambda: standing(planner).state == "delivered")
                assert notes in builder.context().text
            assert "Mondays" not in builder.context().text

        with fails(Unknown, "undelivered"):
            planner.withdraw("plan")
        eventually(lambda: standing(planner).problem)
        assert standing(planner).state == "withdrawing" and "Tuesdays" in builder.context().text

        with serve(builder):
            eventually(lambda: standing(planner).state == "withdrawn")
            assert builder.context().text == ""


@pytest.mark.parametrize("answer", ["replay", "revoked", "old key only"])
def test_nothing_more_is_delivered_after(tmp_path, answer):
    planner, builder = pair(tmp_path, "http://builder.test/")
    share(planner, TEXT)
    bond_id = builder.accept(planner.outgoing()[0].objects[0]).bond_id
    if answer == "revoked":
        builder.store().revoke(bond_id)
        share(planner, "Tuesdays now.")
    elif answer == "old key only":
        planner.rotate_key()
        share(planner, "Tuesdays now.")
        assert len(planner.outgoing()[0].objects) == 2

    transport = httpx.ASGITransport(create_app(builder, url="http://builder.test/"))
    deliver_until(lambda: standing(planner).state == "delivered", planner, transport)
    assert not planner.outgoing()
    assert ("Tuesdays" in builder.context().text) == (answer == "old key only")


def test_a_peer_that_hangs_holds_up_no_other_and_a_refusal_is_shown(tmp_path):
    planner, builder = pair(tmp_path, "http://builder.test/")
    planner.trust(Path(Home.init(tmp_path / "asleep", address="http://asleep.test/").path, "card.json"))
    builder.untrust("planner")
    share(planner, TEXT, to=["asleep", "builder"])
    to_builder = httpx.ASGITransport(create_app(builder, url="http://builder.test/"))

    async def network(request):
        if request.url.host == "asleep.test":
            await asyncio.Event().wait()
        return await to_builder.handle_async_request(request)

    deliver_until(lambda: standing(planner).problem, planner, httpx.MockTransport(network))
    assert "may not trust its key" in standing(planner).problem
    assert (standing(planner, "asleep").state, standing(planner, "asleep").problem) == ("waiting", None)


def test_a_home_delivers_to_a_reference_receiver(tmp_path):
    planner = Home.init(tmp_path / "planner")
    policy = Policy.parse((VECTORS / "base.yaml").read_text().replace("topics: [", "topics: [notes, "))
    peer = os.environ["PARABIONT_A2A_0_3_PYTHON"], Path(__file__).with_name("peer_0_3.py")
    with serving(*peer, "serve") as (url, output):
        planner.trust_reference(policy, name="builder", address=url)
        share(planner, TEXT)
        deliver_until(lambda: standing(planner).state == "delivered", planner)
        assert json.loads(output.readline())[0]["capsule"]["state"][0]["text"] == TEXT


def test_another_home_at_a_peers_url_cannot_take_its_withdrawal(tmp_path):
    planner, builder = pair(tmp_path, "http://builder.test/")
    other = Home.init(tmp_path / "other")
    other.trust(Path(planner.path, "card.json"))
    share(planner, TEXT)
    builder.accept(planner.outgoing()[0].objects[0])
    with fails(Unknown, "undelivered"):
        planner.withdraw("plan")

    def at_its_url(home):
        return httpx.ASGITransport(create_app(home, url="http://builder.test/"))

    deliver_until(lambda: standing(planner).problem, planner, at_its_url(other))
    assert standing(planner).state == "withdrawing" and "another home" in standing(planner).problem
    deliver_until(lambda: standing(planner).state == "withdrawn", planner, at_its_url(builder))
    assert builder.context().text == ""
