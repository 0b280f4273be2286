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
from starlette.routing import Mount
from support import NOW, TEXT, VECTORS, candidate_of, fails, flags, pack, serving

import parabiont
from parabiont import Invalid, Refused, Unknown
from parabiont.a2a import EXTENSION, Delivery, create_app, send
from parabiont.a2a._rpc import respond

DENIED = {"accepted": False, "reason": "invalid_or_denied_carrier"}
CARD = ".well-known/agent-card.json"
SERVER = sys.executable, "-m", "parabiont.a2a"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    store = tmp_path_factory.mktemp("a2a") / "not/yet/made/bonds.db"
    options = "--create", "--opa", "/no/opa", "--port", 0, "--max-body-bytes", 20_000
    with serving(*SERVER, *flags(store), *options) as (url, _):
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
    for refused, reason in (
        (issuer.renew(renewal.parcel, now=NOW).parcel, "revoked"),
        (pack(issuer, now=NOW - 7200).envelope, "expired"),
        (pack(parabiont.Issuer(policy, identity), now=NOW - 7200).envelope, DENIED["reason"]),
    ):
        with fails(Refused, reason):
            asyncio.run(send(refused, url))


def test_what_is_early_is_to_be_tried_again(url, issuer):
    with fails(Unknown, "not-delivered") as caught:
        asyncio.run(send(pack(issuer, now=NOW + 600).envelope, url))
    assert "ahead of the receiver's clock; try again" in caught.value.message


def test_the_sender_gets_the_receipt_and_again_after_a_replay(issuer, verifier, store, identity):
    app = create_app(parabiont.Receiver(verifier, store, identity))
    packed, http = pack(issuer), httpx.AsyncClient(transport=httpx.ASGITransport(app))
    first, second = (asyncio.run(send(packed.envelope, "http://localhost", http_client=http)) for _ in "12")
    assert identity.public_key().verify_receipt(first.receipt).bond_id == packed.bond_id
    assert second.replay and second.receipt == first.receipt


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
        DENIED | {"replay": True, "cause": "replay"},
    ]


def test_the_0_3_client_gets_the_references_replies(url, issuer, peer):
    packed = pack(issuer)
    lines = b"\n".join([packed.envelope.replace(b"Mondays", b"Fridays"), packed.envelope, packed.envelope])
    output = subprocess.run([*peer, "send", url], input=lines, stdout=subprocess.PIPE, check=True).stdout
    assert list(map(json.loads, output.splitlines())) == [
        DENIED,
        {"accepted": True, "bond_id": packed.bond_id, "items": 1},
        DENIED | {"replay": True, "cause": "replay"},
    ]


def test_our_sender_reaches_a_0_3_server_with_integers_intact(issuer, peer):
    packed = pack(issuer)
    with serving(*peer, "serve") as (url, output):
        assert asyncio.run(send(packed.envelope, url)) == Delivery(packed.bond_id, 1, replay=False)
        assert json.loads(output.readline(), parse_float=str) == [json.loads(packed.envelope), [EXTENSION]]


def test_one_card_has_both_shapes(url):
    card = httpx.get(url + CARD).json()
    assert url.startswith("http://127.0.0.1:")
    assert (card["url"], card["protocolVersion"]) == (url, "0.3.0")
    assert [skill["id"] for skill in card["skills"]] == ["context-receive"]
    assert httpx.get(url + ".well-known/agent.json").json() == card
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


def test_a_probe_is_answered_under_any_host(url):
    assert httpx.get(url + "health", headers={"Host": "pod.test:8787"}).text == "ok\n"


@pytest.mark.parametrize("header", ["A2A-Extensions", "X-A2A-Extensions"])
def test_our_extension_is_echoed_and_no_other(url, header):
    with httpx.Client() as http:
        asking, other = (
            http.post(url, content=request_of({}), headers={header: value}).headers.get(header)
            for value in (f"urn:other, {EXTENSION}", "urn:other")
        )
    assert (asking, other) == (EXTENSION, None)


def test_what_is_no_message_gets_a_json_rpc_error(url):
    def call(method, params=None):
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    bodies = {
        b"\xff": -32700,
        "[" * 10_000: -32700,
        "[]": -32600,
        call("Other"): -32601,
        call("SendMessage", {"message": {"parts": 3}}): -32602,
        call("tasks/get"): -32001,
        call("SendStreamingMessage"): -32004,
    }
    with httpx.Client() as http:
        assert {body: http.post(url, content=body).json()["error"]["code"] for body in bodies} == bodies


@pytest.mark.parametrize("value", ["0", "[]", '""', '"\\\\"'])
def test_a_flood_of_values_is_turned_away_unparsed(receiver, monkeypatch, value):
    body = request_of("FLOOD").replace('"FLOOD"', f"[{','.join([value] * 200_000)}]")
    monkeypatch.setattr(json, "loads", lambda _: pytest.fail("it was parsed"))
    assert respond(receiver, body.encode())["error"]["code"] == -32600


def test_punctuation_in_the_largest_capsule_is_no_flood(key, store):
    policy = parabiont.Policy.parse(parabiont.Policy.starter("a", "b"))
    receiver = parabiont.Receiver(parabiont.Verifier(policy, [key.public_key()], clock=NOW), store)
    packed = pack(parabiont.Issuer(policy, key), *['["a", {}] \\' * 40] * 500)
    body = json.dumps(json.loads(request_of(json.loads(packed.envelope))), indent=4)
    assert json.loads(respond(receiver, body.encode())["result"]["parts"][0]["text"])["items"] == 500


def test_the_send_command_prints_the_answer_and_has_the_commands_exit_codes(url, issuer, tmp_path):
    def run(name):
        command = ["parabiont", "send", tmp_path / name, "--url", url]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    packed = pack(issuer)
    (tmp_path / "good").write_bytes(packed.envelope)
    (tmp_path / "old").write_bytes(pack(issuer, now=NOW - 7200).envelope)
    good, old, missing = map(run, ["good", "old", "missing"])
    assert json.loads(good.stdout) == {
        "accepted": True,
        "bond_id": packed.bond_id,
        "items": 1,
        "replay": False,
    }
    assert [good.returncode, old.returncode, missing.returncode] == [0, 1, 2]
    assert old.stderr.startswith("refused (expired): ")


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
