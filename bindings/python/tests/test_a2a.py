"""Real servers on loopback, with the real clients of a2a-sdk 1.x and 0.3."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn
from a2a.client import create_client
from a2a.helpers import get_message_text, new_data_part, new_message, new_text_part
from a2a.types import Role, SendMessageRequest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route
from support import NOW, TEXT, VECTORS, candidate_of, fails, flags, pack, serving

import parabiont
from parabiont import Invalid, Refused, Unknown
from parabiont.a2a import EXTENSION, Delivery, create_app, send

DENIED = {"accepted": False, "reason": "invalid_or_denied_carrier"}
CARD = ".well-known/agent-card.json"
SERVER = sys.executable, "-m", "parabiont.a2a"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    store = tmp_path_factory.mktemp("a2a") / "bonds.db"
    with serving(*SERVER, *flags(store), "--create", "--port", 0, "--max-body-bytes", 20_000) as (url, _):
        yield url


@pytest.fixture
def peer():
    return os.environ["PARABIONT_A2A_0_3_PYTHON"], str(Path(__file__).with_name("peer_0_3.py"))


@asynccontextmanager
async def hosting(app_at):
    """Serves an application in this event loop, and gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(app_at(url), log_config=None))
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield url
        finally:
            server.should_exit = True
            await task


def test_our_sender_tells_acceptance_replay_and_refusal_apart(url, issuer, policy, identity):
    packed = pack(issuer, TEXT, 'é 日本語 🙂 "\0\n')
    assert asyncio.run(send(packed.envelope, url)) == Delivery(packed.bond_id, 2, replay=False)
    assert asyncio.run(send(json.loads(packed.envelope), url)).replay
    renewal = issuer.renew(packed.envelope, now=NOW)
    assert asyncio.run(send(renewal.parcel, url)).bond_id == renewal.bond_id
    assert asyncio.run(send(issuer.notice(renewal.parcel, now=NOW), url)).items == 0
    for refused in (
        issuer.renew(renewal.parcel, now=NOW).parcel,
        pack(parabiont.Issuer(policy, identity)).envelope,
    ):
        with fails(Refused, DENIED["reason"]):
            asyncio.run(send(refused, url))


def test_the_1_x_client_gets_the_references_replies(url, issuer):
    async def replies(*messages):
        async with await create_client(url) as client:
            requests = [
                SendMessageRequest(message=new_message(parts, role=Role.ROLE_USER)) for parts in messages
            ]
            return [
                json.loads(get_message_text(each.message))
                for r in requests
                async for each in client.send_message(r)
            ]

    packed = pack(issuer)
    part, text = new_data_part(json.loads(packed.envelope)), new_text_part(packed.envelope.decode())
    as_string = new_data_part(packed.envelope.decode())
    assert asyncio.run(replies([part, part], [text], [as_string], [new_data_part({})], [part], [part])) == [
        *[DENIED] * 4,
        {"accepted": True, "bond_id": packed.bond_id, "items": 1},
        DENIED | {"replay": True},
    ]


def test_the_0_3_client_gets_the_references_replies(url, issuer, peer):
    packed = pack(issuer)
    lines = b"\n".join([packed.envelope.replace(b"Mondays", b"Fridays"), packed.envelope, packed.envelope])
    output = subprocess.run([*peer, "send", url], input=lines, stdout=subprocess.PIPE, check=True).stdout
    assert list(map(json.loads, output.splitlines())) == [
        DENIED,
        {"accepted": True, "bond_id": packed.bond_id, "items": 1},
        DENIED | {"replay": True},
    ]


def test_our_sender_reaches_a_0_3_server_with_integers_intact(issuer, peer):
    packed = pack(issuer)
    with serving(*peer, "serve") as (url, output):
        assert asyncio.run(send(packed.envelope, url)) == Delivery(packed.bond_id, 1, replay=False)
        assert json.loads(output.readline(), parse_float=str) == [json.loads(packed.envelope), [EXTENSION]]


def test_one_card_has_both_shapes(url):
    card = httpx.get(url + CARD).json()
    assert url.startswith("http://127.0.0.1:")
    assert (card["url"], card["protocolVersion"]) == (url, "0.3")
    assert [each["protocolVersion"] for each in card["supportedInterfaces"]] == ["1.0", "0.3"]
    assert [each["uri"] for each in card["capabilities"]["extensions"]] == [EXTENSION]


def request_of(data):
    message = {"messageId": "1", "role": "user", "parts": [{"kind": "data", "data": data}]}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}})


def test_a_foreign_host_an_origin_or_a_large_body_is_turned_away(url, issuer):
    body = request_of(json.loads(pack(issuer).envelope))
    hosts = "other.test", "127.0.0.1.other.test", "localhost:1@other.test", ""
    with httpx.Client(base_url=url) as http:
        for headers in *({"Host": host} for host in hosts), {"Origin": url}, {"Origin": "null"}:
            assert http.post("/", content=body, headers=headers).status_code == 403
            assert http.get(CARD, headers=headers).status_code == 403
        assert http.post("/", content=body.ljust(20_001)).status_code == 413
        assert "too large" in http.post("/", content=iter([body.ljust(20_001).encode()])).text.lower()
        assert DENIED["reason"] in http.post("/", content=request_of({"a": float("nan")})).text
        reply = http.post("/", content=body.ljust(20_000), headers={"Host": "localhost:8787"}).json()
    assert json.loads(reply["result"]["parts"][0]["text"])["accepted"]


def test_the_sender_does_not_take_the_body_cap_for_a_reason_to_retry(url, key):
    issuer = parabiont.Issuer(parabiont.Policy.load(VECTORS / "wide.yaml"), key)
    with fails(Refused, "too-large"):
        asyncio.run(send(pack(issuer, *["word " * 2000] * 2).envelope, url))


def test_a_mounted_receiver_keeps_the_loop_free_and_asks_for_another_try(issuer, receiver, store, tmp_path):
    accept, entered, release = receiver.accept, threading.Event(), threading.Event()

    def slowly(object):
        entered.set()
        assert release.wait(30)
        return accept(object)

    def runtime(url):
        return Starlette(routes=[Mount("/context", create_app(receiver, url=url + "/context"))])

    async def scenario():
        async with hosting(runtime) as url, httpx.AsyncClient(timeout=30) as http:
            sending = asyncio.create_task(send(pack(issuer).envelope, url + "/context", http_client=http))
            assert await asyncio.to_thread(entered.wait, 30)
            assert (await http.get(f"{url}/context/{CARD}")).is_success and not sending.done()
            release.set()
            assert receiver.read((await sending).bond_id).state[0].text == TEXT

            store.move_to(tmp_path / "moved.db")
            with fails(Unknown, "not-delivered") as caught:
                await send(pack(issuer).envelope, url + "/context", http_client=http)
            assert "try again" in caught.value.message

    receiver.accept = slowly
    asyncio.run(scenario())


@pytest.mark.parametrize("version", ["1.0", "0.3.0"])
@pytest.mark.parametrize("answer", [[], {"result": {}}, {"error": {"code": -32603, "message": "\x1b[2J"}}])
def test_any_other_answer_is_unknown(issuer, version, answer):
    def stranger(url):
        card = {"url": url, "protocolVersion": version}
        body = answer and {"jsonrpc": "2.0", "id": 1, **answer}
        return Starlette(routes=[Route("/" + CARD, JSONResponse(card)), Route("/", JSONResponse(body))])

    async def scenario():
        async with hosting(stranger) as url:
            await send(pack(issuer).envelope, url)

    with fails(Unknown, "not-delivered") as caught:
        asyncio.run(scenario())
    assert caught.value.message.isprintable()


def test_the_sender_checks_its_arguments_and_reports_a_closed_port(issuer):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        with fails(Unknown, "not-delivered"):
            asyncio.run(send(pack(issuer).envelope, url))
        with fails(Refused, "envelope-shape"):
            asyncio.run(send(candidate_of(TEXT), url))
        with fails(Invalid, "argument-invalid"):
            asyncio.run(send(pack(issuer).envelope, url.removeprefix("http://")))


def test_a_bad_flag_ends_the_server_as_it_would_the_command(tmp_path):
    command = [*SERVER, *flags(tmp_path / "bonds.db", tmp_path / "none.yaml"), "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 2 and done.stderr.startswith("invalid (file-unusable): ")
