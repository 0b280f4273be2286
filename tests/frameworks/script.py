"""What the scripted model of every framework says, and what it was sent."""

from typing import NamedTuple

TEXT = "The release branch is cut on Mondays."
NOTES = f"# Release\n{TEXT}\n"
OWN = "You build releases."


class Call(NamedTuple):
    tool: str
    arguments: dict


STEP = Call("step", {})
PROPOSE = Call("context_propose", {"notes": NOTES, "name": "handoff"})


class Script:
    """Each reply is a text, a `Call`, or a function that gives one."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    def reply(self, request):
        self.requests.append(str(request))
        reply = self.replies.pop(0)
        return reply() if callable(reply) else reply

    @property
    def call_id(self):
        return f"call-{len(self.requests)}"

    def counts(self, text):
        return [request.count(text) for request in self.requests]


def share(sender, text=TEXT):
    draft = sender.propose(f"# Release\n{text}\n", to="builder", name="handoff")
    sender.approve_all(draft.id)


def step() -> str:
    """Take one step."""
    return "ok"
