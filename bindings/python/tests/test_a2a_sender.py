"""What the sender makes of other agents' cards and answers. No request leaves the process."""

import asyncio
import json

import httpx
import pytest
from support import fails, pack

from parabiont import Refused, Unknown
from parabiont.a2a import Delivery, send

URL = "https://agent.test/context/"
ACCEPTED = {"accepted": True, "bond_id": "b", "items": 1}


def saying(reply):
    return {"parts": [{"text": json.dumps(reply)}]}


@pytest.fixture
def posted():
    return []


@pytest.fixture
def send_to(issuer, posted):
    def send_to(answer, card=None, card_path="agent-card.json", **options):
        def agent(request):
            if request.method == "POST":
                posted.append(str(request.url))
                return answer if isinstance(answer, httpx.Response) else httpx.Response(200, json=answer)
            status = 200 if request.url.path.endswith(card_path) else 404
            return httpx.Response(status, json={"url": URL} if card is None else card)

        http = httpx.AsyncClient(transport=httpx.MockTransport(agent), follow_redirects=True)
        return asyncio.run(send(pack(issuer).envelope, URL, http_client=http, **options))

    return send_to


@pytest.mark.parametrize("named", ["http://agent.test/", "https://other.test/", "https://agent.test:8443/"])
def test_a_card_leads_to_another_origin_only_when_that_is_asked_for(send_to, posted, named):
    for follow_card in False, True:
        send_to({"result": saying(ACCEPTED)}, {"url": named}, follow_card=follow_card)
    assert posted == [URL, named]


def test_a_card_at_the_older_path_leads_within_its_origin(send_to, posted):
    send_to({"result": saying(ACCEPTED)}, {"url": "https://agent.test:443/rpc"}, "agent.json")
    assert posted == ["https://agent.test/rpc"]


def test_no_redirect_is_followed(send_to, posted):
    with fails(Unknown, "not-delivered"):
        send_to(httpx.Response(307, headers={"Location": "http://other.test/"}))
    assert posted == [URL]


@pytest.mark.parametrize(
    "result",
    [
        {"kind": "task", "status": {"state": "completed", "message": saying(ACCEPTED)}},
        {"task": {"status": {"state": "TASK_STATE_COMPLETED"}, "artifacts": [saying(ACCEPTED)]}},
        {"message": {"parts": [{"text": "Done."}, {"data": ACCEPTED | {"items": 1.0}}]}},
    ],
)
def test_a_completed_task_or_a_data_part_is_a_reply(send_to, result):
    assert send_to({"result": result}) == Delivery("b", 1, replay=False)


@pytest.mark.parametrize(
    "answer",
    [
        [],
        {"result": {}},
        {"result": {"message": {"parts": 7}}},
        {"result": {"status": {"state": "working", "message": saying(ACCEPTED)}}},
        {"result": saying(ACCEPTED | {"items": float("inf")})},
        {"result": saying({"accepted": "yes", "cause": []})},
        {"error": {"code": -32603, "message": "\x1b[2J"}},
        httpx.Response(200, content=b"[" * 20_000),
        httpx.Response(200, content=b" " * (2 << 20) + json.dumps({"result": saying(ACCEPTED)}).encode()),
    ],
)
def test_any_other_answer_is_unknown(send_to, answer):
    with fails(Unknown, "not-delivered") as caught:
        send_to(answer)
    assert caught.value.message.isprintable()


@pytest.mark.parametrize("card", [[], {"url": 7}, {"url": "https://\0"}, {"supportedInterfaces": [None]}])
def test_an_unusable_card_is_unknown(send_to, posted, card):
    with fails(Unknown, "not-delivered"):
        send_to({"result": saying(ACCEPTED)}, card)
    assert not posted


def test_the_references_size_limit_is_final_and_a_made_up_cause_is_dropped(send_to):
    with fails(Refused, "too-large"):
        send_to({"error": {"code": -32600, "message": "Payload too large"}})
    with fails(Refused, "invalid_or_denied_carrier"):
        send_to({"result": saying({"accepted": False, "cause": "\x1b[2J"})})
