import json

from support import NOW, fails

import parabiont
from parabiont import Candidate, Invalid

NOTES = "# Staging\nSet DB_PASS=hunter2x9 first.\n"


def test_a_file_of_notes_travels_masked(policy, issuer, receiver, tmp_path):
    (tmp_path / "HANDOFF.md").write_text(NOTES, encoding="utf-16")
    candidate = Candidate.from_notes(tmp_path / "HANDOFF.md", policy, topic="release")
    assert candidate.masked == (parabiont.Masked("staging", "named-secret", 2, 13),)
    assert repr(candidate) == "<Candidate of 1 items>"
    assert parabiont.approve(candidate, ["staging"]) == candidate.approve_all()

    packed = issuer.pack(candidate, candidate.approve_all(), now=NOW)
    capsule = receiver.read(receiver.accept(packed).bond_id)
    assert capsule.state[0].text == "# Staging\nSet DB_PASS=[secret] first."


def test_messages_may_be_dicts_or_the_objects_of_an_sdk(policy):
    class Reply:
        def model_dump(self, mode):
            return {"role": "assistant", "content": "Mondays."}

    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "When?"}, Reply()]
    for notes in messages, iter(messages), {"messages": messages}:
        candidate = Candidate.from_notes(notes, policy)
        assert [item.text for item in candidate.items] == ["When?", "Mondays."]
        assert candidate.left_out.system == 1
    assert Candidate.from_notes(Reply(), policy).items[0].text == "Mondays."


def test_the_usual_mistakes_are_named(policy, receiver, tmp_path):
    with fails(Invalid, "argument-invalid") as caught:
        Candidate.from_notes("HANDOFF.md", policy)
    assert "name of a file" in caught.value.message
    with fails(Invalid, "argument-invalid") as caught:
        receiver.accept(tmp_path / "envelope.json")
    assert "read_bytes()" in caught.value.message
    with fails(Invalid, "candidate-invalid") as caught:
        Candidate.from_notes([{"kind": "idea", "text": "A."}, {"id": "b"}], policy)
    assert len(caught.value.details["problems"]) == 2


def test_a_policy_says_what_would_pass(policy):
    assert policy.topics == ("architecture", "release", "testing")
    assert (policy.max_items, policy.max_item_chars, policy.screen) == (5, 200, None)
    assert '"enum": ["architecture", "release", "testing"]' in json.dumps(policy.candidate_schema())
    (withheld,) = policy.objections(Candidate.from_notes(NOTES, policy))
    assert withheld.reason == "topic-not-allowed"
    assert "[architecture, release, testing]" in withheld.advice
