"""What holds in every framework."""

import asyncio
import inspect
import re
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest
from agents import UserError
from drivers import ADK, LangChain, OpenAIAgents, PydanticAI
from parabiont import Absent, Home, Invalid, Unknown
from review import review
from script import NOTES, OWN, PROPOSE, STEP, TEXT, Call, Script, share

ROOT = Path(__file__).resolve().parents[2]
OTHER = "Do not deploy on Fridays."

each_mode = pytest.mark.parametrize("mode", ["sync", "async", "stream"])


@pytest.fixture(params=[LangChain, PydanticAI, OpenAIAgents, ADK])
def framework(request):
    return request.param


def after(action, reply=STEP):
    """A reply during which something happens, so between two model calls of one run."""

    def act():
        action()
        return reply

    return act


def finish(result):
    return asyncio.run(result) if inspect.iscoroutine(result) else result


@each_mode
def test_calls_follow_renewals_an_update_and_a_withdrawal(
    framework, mode, planner, builder
):
    start = int(time.time())
    homes = {"planner": planner.at(start), "builder": builder.at(start)}

    def renew():
        # Two of these outlast the first lease, which is an hour.
        homes.update({name: home.at(home.now + 2400) for name, home in homes.items()})
        homes["planner"].sync()

    share(homes["planner"])
    script = Script(
        after(renew),
        after(renew, "Done."),
        after(lambda: share(homes["planner"], OTHER)),
        after(lambda: homes["planner"].withdraw("handoff")),
        "Done.",
        "Done.",
    )
    agent = framework(script, framework.hook(lambda _: homes["builder"]))
    for _ in range(3):
        agent.run(mode)
        saved = agent.saved()
        assert "Done." in saved
        assert (
            TEXT not in saved
            and OTHER not in saved
            and "parabiont-context" not in saved
        )
    assert script.counts(TEXT) == [1, 1, 1, 0, 0, 0]
    assert script.counts(OTHER) == [0, 0, 0, 1, 0, 0]
    assert script.counts(OWN) == [1] * 6


@each_mode
def test_a_context_that_cannot_be_checked_fails_the_call(
    framework, mode, planner, builder
):
    share(planner)
    inbox = Path(builder.path, "inbox")
    script = Script(after(lambda: inbox.rename(inbox.with_name("away"))), "Done.")
    with pytest.raises(Unknown):
        framework(script, framework.hook(builder)).run(mode)
    assert script.counts(TEXT) == [1]


def test_a_selector_gives_each_user_their_senders(framework, planner, qa, builder):
    share(planner)
    share(qa, OTHER)
    senders = {"ada": "planner", "bob": ["qa"], "cy": ["planner", "qa"], "dee": []}
    script = Script(*["Done."] * 5)
    hook = framework.hook(
        builder, senders=lambda run: senders.get(framework.user_of(run))
    )
    agent = framework(script, hook)
    for user in senders:
        agent.run(user=user)
    with pytest.raises(Invalid, match="senders: expected names"):
        agent.run(user="stranger")
    assert script.counts(TEXT) == [1, 0, 1, 0]
    assert script.counts(OTHER) == [0, 1, 1, 0]


def test_a_selector_gives_each_user_their_home(framework, planner, qa, builder):
    share(planner)
    homes = {"ada": builder, "bob": qa}
    script = Script(*["Done."] * 3)
    agent = framework(
        script, framework.hook(lambda run: homes.get(framework.user_of(run)))
    )
    for user in homes:
        agent.run(user=user)
    with pytest.raises(Invalid, match="home: expected a Home"):
        agent.run(user="stranger")
    assert script.counts(TEXT) == [1, 0]


@pytest.mark.parametrize(("senders", "count"), [([], 0), (["planner"], 1)])
def test_fixed_senders_hold_for_every_call(framework, senders, count, planner, builder):
    share(planner)
    script = Script(STEP, "Done.")
    framework(script, framework.hook(builder, senders=iter(senders))).run()
    assert script.counts(TEXT) == [count] * 2


def test_a_path_is_no_home(framework, builder):
    with pytest.raises(Invalid, match=r"Home\.open"):
        framework.hook(builder.path)


def test_the_budget_and_the_consumer_reach_the_home(framework, planner, builder):
    share(planner, f"{TEXT}\n# More\n{OTHER * 100}")
    script = Script("Done.")
    framework(script, framework.hook(builder, max_bytes=1000, consumer="coder")).run()
    assert (script.counts(TEXT), script.counts(OTHER)) == ([1], [0])
    assert builder.status(consumer="coder").held
    assert not builder.status(consumer="builder").held


@pytest.mark.parametrize("mode", ["async", "stream"])
def test_the_home_is_never_called_on_the_event_loop(
    framework, mode, planner, monkeypatch
):
    threads = []

    def watched(method):
        def call(*arguments, **options):
            threads.append(threading.current_thread())
            return method(*arguments, **options)

        return call

    monkeypatch.setattr(Home, "context", watched(Home.context))
    monkeypatch.setattr(Home, "propose", watched(Home.propose))
    tool = framework.module.propose_tool(planner, to="builder")
    framework(Script(PROPOSE, "Done."), framework.hook(planner), [tool]).run(mode)
    assert len(threads) == 3 and threading.current_thread() not in threads


@each_mode
def test_the_tool_only_makes_a_draft(framework, mode, planner, builder):
    script = Script(PROPOSE, "Done.")
    tool = framework.module.propose_tool(
        planner, to=lambda run: {"ada": "builder"}[framework.user_of(run)]
    )
    framework(script, framework.hook(planner), [tool]).run(mode)
    (draft,) = planner.drafts()
    assert (draft.name, draft.to) == ("handoff", ("builder",))
    assert script.counts(draft.id) == [0, 1]
    assert script.counts(TEXT) == [0, 1], (
        "the model's own arguments, and no second copy in the result"
    )
    planner.sync()
    assert builder.context().text == ""


@pytest.mark.parametrize(
    ("to", "name"), [("builder", "no/such name!"), ([], "handoff")]
)
def test_the_model_learns_why_there_is_no_draft(framework, to, name, planner):
    share(planner)
    script = Script(Call("context_propose", {"notes": NOTES, "name": name}), "Done.")
    framework(
        script, framework.hook(planner), [framework.module.propose_tool(planner, to=to)]
    ).run()
    assert script.counts("No draft was made: ") == [0, 1]
    assert planner.drafts() == ()


def test_a_mistake_of_the_program_fails_the_run(framework, planner):
    script = Script(PROPOSE, "Done.")
    tool = framework.module.propose_tool(planner, to="nobody")
    with pytest.raises((Absent, UserError), match="nobody"):
        framework(script, framework.hook(planner), [tool]).run()
    assert len(script.requests) == 1


def test_the_example_answers_in_under_ten_lines(framework, planner, builder):
    share(planner)
    script = Script("On Monday.")
    answer = framework.example.answer
    assert finish(answer(builder, framework.model(script), "When?")) == "On Monday."
    assert script.counts(TEXT) == [1]
    assert len(inspect.getsourcelines(answer)[0]) < 10


@pytest.mark.parametrize("answer", ["y", "n"])
def test_the_example_waits_for_a_person(framework, answer, planner, builder):
    script = Script(
        PROPOSE,
        lambda: Call("await_review", {"draft_id": planner.drafts()[0].id}),
        "Done.",
    )
    asked = []

    def ask(question):
        asked.append((TEXT in question, len(script.requests), builder.context().text))
        return answer

    person = partial(review, planner, ask=ask)
    assert (
        finish(
            framework.example.hand_over(
                planner, framework.model(script), "Plan.", person
            )
        )
        == "Done."
    )
    assert asked == [(True, 2, "")]
    assert (TEXT in builder.context().text) == (answer == "y")
    assert script.counts(TEXT) == [0, 1, 1], (
        "the review added no copy to the model's own arguments"
    )
    assert bool(re.search(r"Sent\.|'sent': True", script.requests[-1])) == (
        answer == "y"
    )


def test_an_id_that_the_model_made_up_approves_nothing(planner):
    draft = planner.propose(NOTES, to="builder", name="handoff")
    assert not review(planner, "made-up", ask=lambda _: "y")
    assert planner.drafts() == (draft,)


def test_the_manual_quotes_code_that_is_tested():
    def unwrapped(code):
        return re.sub(r"[\s,()]", "", code)

    files = [
        *ROOT.glob("examples/python/frameworks/*.py"),
        *ROOT.glob("tests/frameworks/*.py"),
    ]
    tested = unwrapped("".join(file.read_text() for file in files))
    blocks = re.findall(
        r"(?ms)^```py\n(.*?)^```$", (ROOT / "docs/frameworks.md").read_text()
    )
    assert len(blocks) >= 4
    lines = "".join(blocks).splitlines()
    assert [line for line in lines if unwrapped(line) not in tested] == []


def test_only_a_framework_s_module_needs_it_and_says_what_to_install(framework):
    # Without `site`, no installed package can be found.
    program = f"import parabiont; print('imported'); import {framework.module.__name__}"
    command = [sys.executable, "-S", "-c", program]
    done = subprocess.run(
        command,
        cwd=ROOT / "bindings/python/src",
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout == "imported\n"
    extra = re.search(r'pip install "parabiont\[(.*)\]"', done.stderr.splitlines()[-1])[
        1
    ]
    assert f"\n{extra} = [" in (ROOT / "bindings/python/pyproject.toml").read_text()
