"""The MCP server with the real client, and the whole way from an A2A sender to a model."""

import asyncio
import subprocess
import sys
import threading

import pytest
from mcp import Client
from mcp_support import call, over_stdio, pages_of, quoted, read
from support import NOW, TEXT, VECTORS, fails, flags, pack, serving

import parabiont
from parabiont import Refused, Unknown
from parabiont.a2a import send
from parabiont.mcp import create_server


def outcomes(store):
    return [entry.outcome for entry in store.history() if entry.outcome]


def test_send_read_renew_revoke_and_be_refused(issuer, policy, identity, tmp_path):
    path, packed = tmp_path / "bonds.db", pack(issuer)

    async def scenario(url):
        # Neither a notice nor a forgery makes the store.
        with fails(Unknown, "not-delivered"):
            await send(issuer.notice(pack(issuer).envelope, now=NOW), url)
        with fails(Refused, "invalid_or_denied_carrier"):
            await send(pack(parabiont.Issuer(policy, identity)).envelope, url)
        assert not path.exists()

        await send(packed.envelope, url)
        async with over_stdio(*flags(path), "--bond-id", packed.bond_id) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == [
                "context_read",
                "context_list",
            ]
            text = await read(client)
            assert f"| {TEXT}\n" in text and "issuer: planner" in text
            await send(pack(issuer, "Tuesdays now.", updates=packed.envelope).envelope, url)
            await send(pack(issuer, "Another line.").envelope, url)
            assert quoted(await read(client)) == ["Tuesdays now."]

            await asyncio.to_thread(
                subprocess.check_output, ["parabiont", "revoke", packed.bond_id, "--store", path]
            )
            text = await read(client)
            assert text.startswith("error: ") and "refused (revoked)" in text and "Tuesdays" not in text

    with serving(sys.executable, "-m", "parabiont.a2a", *flags(path), "--port", 0) as (url, _):
        asyncio.run(scenario(url))
    assert outcomes(parabiont.Store.open(path)) == ["executed", "executed"]


def test_with_no_bond_id_it_reads_everything_live_on_a_worker_thread(issuer, receiver, store):
    hand_over, threads = receiver.hand_over, set()
    receiver.hand_over = lambda *given, **named: (
        threads.add(threading.get_ident()) or hand_over(*given, **named)
    )

    async def scenario():
        async with Client(create_server(receiver)) as client:
            assert "absent (bond-absent)" in await read(client)
            older = receiver.accept(pack(issuer, "older").envelope)
            newer = receiver.accept(pack(issuer, "newer").envelope)
            assert sorted(quoted(await read(client, sender="planner"))) == ["newer", "older"]
            assert f"from planner, line {older.bond_id}" in await call(client, "context_list")
            assert quoted(await read(client, line=older.bond_id)) == ["older"]
            assert "absent (bond-absent)" in await read(client, sender="qa")
            store.revoke(newer.bond_id)
            assert quoted(await read(client)) == ["older"]

    asyncio.run(scenario())
    assert threads and threading.get_ident() not in threads


@pytest.mark.parametrize(
    ("rule", "budget", "expected", "outcome"),
    [
        ("allow: false", None, "refused (tool-denied)", "never"),
        ("allow: true, max_bytes: 400", None, "refused (over-budget)", "never"),
        ("allow: true, max_bytes: 700", 5000, "Page 1 of ", "executed"),
    ],
)
def test_the_policys_tool_rule_is_obeyed(key, store, rule, budget, expected, outcome):
    policy = parabiont.Policy.parse(
        (VECTORS / "base.yaml").read_text().replace("allow: true, max_bytes: 65536", rule)
    )
    receiver = parabiont.Receiver(
        parabiont.Verifier(policy, issuers={"planner": key.public_key()}, clock=NOW), store
    )
    receiver.accept(pack(parabiont.Issuer(policy, key), *["é" * 120] * 3).envelope)

    async def scenario():
        async with Client(create_server(receiver, max_bytes=budget)) as client:
            return await read(client)

    text = asyncio.run(scenario())
    assert expected in text and ("é" in text) == (outcome == "executed")
    assert outcomes(store) == [outcome] and len(text.encode()) <= 700


def test_a_large_capsule_comes_whole_in_pages_and_a_renewal_does_not_restart_them(key, store):
    policy = parabiont.Policy.load(VECTORS / "wide.yaml")
    issuer = parabiont.Issuer(policy, key)
    receiver = parabiont.Receiver(parabiont.Verifier(policy, [key.public_key()], clock=NOW), store)
    texts = [f"Part {number}." + " 語🙂" * 3000 for number in range(3)]
    packed = pack(issuer, *texts, now=NOW - 10)
    receiver.accept(packed.envelope)

    async def scenario():
        async with Client(create_server(receiver)) as client:
            pages = []
            async for page in pages_of(client):
                if not pages:
                    receiver.accept(issuer.renew(packed.envelope, now=NOW).parcel)
                pages.append(page)
            return pages

    pages = asyncio.run(scenario())
    assert len(pages) == 4 and max(len(page.encode()) for page in pages) <= 24_000
    assert "".join(text for page in pages for text in quoted(page)) == "".join(texts)
    assert all(page.count("parabiont-context-") == 2 and "\nissuer: " in page for page in pages)
