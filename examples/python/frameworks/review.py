"""A person's review, for any framework. Pass `functools.partial(review, home)` to `hand_over`."""


def review(home, draft_id, ask=input):
    draft = next((each for each in home.drafts() if each.id == draft_id), None)
    if draft is None:  # It was replaced or has expired, or the model made the id up.
        return False
    question = f"Send this to {', '.join(draft.to)}? [y/N] "
    ids = [item.id for item in draft.items if ask(f"{item.text}\n{question}") == "y"]
    if ids:  # Approving no items would withdraw the share.
        home.approve(draft.id, ids)
    return bool(ids)
