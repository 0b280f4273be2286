"""What `context_propose` and `context_withdraw` do. Neither can send text: only a person's approval does."""

import shlex

from .. import Home

_MOST_LISTED = 20


def propose(home: Home, notes: str, to: list[str], name: str) -> str:
    draft = home.propose(notes, to=to, name=name, format="markdown")
    command = shlex.join(["parabiont", "approve", draft.name, "--home", home.path])
    lines = [
        f"Nothing has been sent. The draft {draft.name} for {', '.join(draft.to)} waits for a person.",
        f"Ask them to review it, by running: {command}",
        f"Items: {len(draft.items)}. Masked: {len(draft.report.masked)}. Withheld: {len(draft.withheld)}.",
        *(f"withheld {item.id}: {item.advice}" for item in draft.withheld[:_MOST_LISTED]),
    ]
    shares = [share for share in home.status().shares if share.name == draft.name]
    if holders := [share.peer for share in shares if share.state not in ("withdrawing", "withdrawn")]:
        effect = "replace all of it" if draft.items else "withdraw it"
        lines.append(f"A share of that name is live at {', '.join(holders)}. Approving would {effect} there.")
    return "\n".join(lines) + "\n"


def withdraw(home: Home, name: str, to: str | None) -> str:
    shares = home.withdraw(name, to)
    lines = [f"{share.name} is withdrawn from {share.peer}." for share in shares]
    return "\n".join(lines or ["The draft is erased. Nothing of it had been sent."]) + "\n"
