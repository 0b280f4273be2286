"""The MCP server with the real client, and the whole way from an A2A sender to a model."""

import asyncio
import os
import subprocess
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters
from support import NOW, TEXT, VECTORS, fails, flags, pack, serving

import parabiont
from parabiont import Refused, Unknown
from parabiont.a2a import send
from parabiont.mcp import create_server


def over_stdio(*arguments):
    command = ["-m", "parabiont.mcp", *arguments]
    return Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ)))


async def read(client):
    result = await client.call_tool("context_read")
    (content,) = result.content
    return ("error: " if result.is_error else "") + content.text


def outcomes(store):
    return [entry.outcome for entry in store.history() if entry.outcome]


def test_send_read_renew_revoke_and_be_refused(issuer, policy, identity, tmp_path):
    path, packed = tmp_path / "bonds.db", pack(issuer)

    async def scenario(url):
        async with over_stdio(*flags(path), "--bond-id", packed.bond_id) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["context_read"]
            # Neither a notice, nor a forgery, nor a read makes the store.
            with fails(Unknown, "not-delivered"):
                await send(issuer.notice(pack(issuer).envelope, now=NOW), url)
            with fails(Refused, "invalid_or_denied_carrier"):
                await send(pack(parabiont.Issuer(policy, identity)).envelope, url)
            assert "absent (store-absent)" in await read(client) and not path.exists()

            await send(packed.envelope, url)
            text = await read(client)
            assert f"| {TEXT}\n" in text and "issuer: planner" in text
            await send(pack(issuer, "Tuesdays now.", updates=packed.envelope).envelope, url)
            await send(pack(issuer, "Another line.").envelope, url)
            assert "| Tuesdays now.\n" in await read(client)

            await asyncio.to_thread(
                subprocess.check_output, ["parabiont", "revoke", packed.bond_id, "--store", path]
            )
            text = await read(client)
            assert text.startswith("error: ") and "refused (revoked)" in text and "Tuesdays" not in text

    with serving(sys.executable, "-m", "parabiont.a2a", *flags(path), "--port", 0) as (url, _):
        asyncio.run(scenario(url))
    assert outcomes(parabiont.Store.open(path)) == ["executed", "executed"]


def test_with_no_bond_id_it_reads_the_newest_live_bond_on_a_worker_thread(issuer, receiver, store):
    hand_over, threads = receiver.hand_over, set()
    receiver.hand_over = lambda *given, **named: (
        threads.add(threading.get_ident()) or hand_over(*given, **named)
    )

    async def scenario():
        async with Client(create_server(receiver)) as client:
            assert "absent (bond-absent)" in await read(client)
            receiver.accept(pack(issuer, "older").envelope)
            newer = receiver.accept(pack(issuer, "newer").envelope)
            assert "| newer\n" in await read(client)
            store.revoke(newer.bond_id)
            assert "| older\n" in await read(client)

    asyncio.run(scenario())
    assert threads and threading.get_ident() not in threads


@pytest.mark.parametrize(
    ("rule", "budget", "expected", "outcome"),
    [
        ("allow: false", None, "refused (tool-denied)", "never"),
        ("allow: true, max_bytes: 700", None, "refused (tool-denied)", "never"),
        ("allow: true, max_bytes: 700", 700, "omitted: the last 2 of 3 items", "executed"),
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
    assert outcomes(store) == [outcome]
