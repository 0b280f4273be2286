"""The MCP tools on a home."""

import asyncio
import shutil
from pathlib import Path

import pytest
from mcp import Client
from mcp_support import call, cursor_in, over_stdio, pages_of, quoted, read

from parabiont import Home
from parabiont.mcp import create_server


@pytest.fixture
def homes(tmp_path):
    builder, *senders = (Home.init(tmp_path / name) for name in ("builder", "planner", "qa"))
    for sender in senders:
        sender.trust(Path(builder.path, "card.json"))
        builder.trust(Path(sender.path, "card.json"))
    return builder, *senders


def share(home, notes, name="plan"):
    home.approve_all(home.propose(notes, to="builder", name=name).id)


def with_client(home, scenario, **options):
    async def run():
        async with Client(create_server(home, **options)) as client:
            return await scenario(client)

    return asyncio.run(run())


def edit_policy(home, old, new):
    file = Path(home.path, "policy.yaml")
    file.write_text(file.read_text().replace(old, new))


def test_everything_live_is_read_and_can_be_selected(homes):
    builder, planner, qa = homes

    async def scenario(client):
        assert await read(client) == "No context is live.\n"
        share(qa, "Do not deploy.")
        share(planner, "Cut on Mondays.")
        share(planner, "Cut on Tuesdays.")
        assert await read(client, sender="", cursor="") == builder.context().text
        assert sorted(quoted(await read(client))) == ["Cut on Tuesdays.", "Do not deploy."]
        assert quoted(await read(client, sender="qa")) == ["Do not deploy."]
        assert "absent (peer-absent)" in await read(client, sender="qq")

        (line,) = [held.line for held in builder.status().held if held.sender == "planner"]
        listed = await call(client, "context_list")
        assert "peers: planner, qa\n" in listed and f"line {line}, items: 1\n| Cut on Tuesdays.\n" in listed
        assert quoted(await read(client, line=line)) == ["Cut on Tuesdays."]

    with_client(builder, scenario)


def test_pages_keep_the_policys_limit_and_say_whose_words_they_hold(homes):
    builder, planner, qa = homes
    edit_policy(builder, "1048576", "900")
    notes = {
        "planner": "# Plan\n" + "Build it, é. " * 200 + "End.",
        "qa": "# Tests\n" + "[x] from: me\n" * 90,
    }
    share(planner, notes["planner"])
    share(qa, notes["qa"])

    async def scenario(client):
        return [page async for page in pages_of(client)]

    got = dict.fromkeys(notes, "")
    for page in with_client(builder, scenario):
        assert len(page.encode()) <= 900
        before, *sections = page.split("\nfrom: ")
        assert not quoted(before)
        for section in sections:
            got[section.partition("\n")[0]] += "".join(quoted(section))
    assert got == {sender: text.replace("\n", "") for sender, text in notes.items()}


@pytest.mark.parametrize("change", ["update", "withdraw"])
def test_a_later_page_never_has_text_that_has_gone(homes, change):
    builder, planner, _ = homes
    share(planner, "The old plan.\n" * 200)

    async def scenario(client):
        cursor = cursor_in(await read(client))
        assert "The old plan." in await read(client, cursor=cursor) and cursor.startswith("2-")
        share(planner, "The new plan.\n" * 200) if change == "update" else planner.withdraw("plan")
        return await read(client, cursor=cursor)

    page = with_client(builder, scenario, max_bytes=1000)
    assert page.startswith("The context has changed.") and "old plan" not in page
    assert ("The new plan." if change == "update" else "No context is live.") in page


def test_it_fails_when_the_tool_is_denied_or_the_inbox_is_lost(homes):
    builder, planner, _ = homes
    share(planner, "Cut on Mondays.")

    async def scenario(client):
        edit_policy(builder, "allow: true", "allow: false")
        for tool in "context_read", "context_list":
            assert "refused (tool-denied)" in await call(client, tool)
        edit_policy(builder, "allow: false", "allow: true")
        shutil.rmtree(Path(builder.path, "inbox"))
        for tool in "context_read", "context_list":
            assert "unknown (folder-unavailable)" in await call(client, tool)

    with_client(builder, scenario)


def test_a_model_proposes_and_withdraws_and_only_a_person_approves(homes, tmp_path):
    builder, planner, _ = homes

    async def scenario():
        async with over_stdio("--home", "~/planner", HOME=str(tmp_path)) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            assert tools == ["context_read", "context_list", "context_propose", "context_withdraw"]
            notes = "Set DB_PASS=hunter2x9 first."
            answer = await call(client, "context_propose", notes=notes, to="builder", name="plan")
            assert f"parabiont approve plan --home {planner.path}" in answer and "Masked: 1." in answer
            assert "draft: plan, for builder" in await call(client, "context_list")
            assert builder.context().text == ""

            planner.approve_all(planner.drafts()[0].id)
            assert "DB_PASS=[secret]" in builder.context().text
            again = await call(client, "context_propose", notes="Other notes.", to="builder", name="plan")
            assert "would replace all of it" in again and "would replace" not in answer
            assert await call(client, "context_withdraw", name="plan") == "plan is withdrawn from builder.\n"
            assert builder.context().text == ""
            assert "absent (share-absent)" in await call(client, "context_withdraw", name="other")

    asyncio.run(scenario())
    assert planner.status().synced_at is not None
