"""Keys, policies, packing, verifying and rendering: all that needs no store."""

import hashlib
import json
import pickle
from pathlib import Path

import pytest
from support import NOW, TEXT, UNSEEN, VECTORS, candidate_of, fails, pack

import parabiont
from parabiont import Invalid, Policy, PrivateKey, PublicKey, Refused, Verifier


def test_a_capsule_has_what_was_packed(issuer, verifier, policy, key):
    packed = pack(issuer, TEXT, "the password", bond_id=UNSEEN)
    assert (packed.bond_id, packed.expires_at) == (UNSEEN, NOW + 600)
    assert [item[:5] for item in packed.withheld] == [("item-1", "sensitive", "sensitive-word", 1, 5)]
    capsule = verifier.verify(packed.envelope)
    assert capsule.state == (parabiont.Item("item-0", "fact", "release", TEXT),)
    assert (capsule.bond_id, capsule.issuer, capsule.key) == (UNSEEN, "planner", key.public_key().fingerprint)
    assert (capsule.audience, capsule.purpose) == ("build-agent", "release-work")
    assert (capsule.issued_at, capsule.expires_at) == (NOW, NOW + 600)
    assert capsule.policy_digest == capsule.policy.digest == policy.digest
    assert json.loads(capsule.json()) == json.loads(packed.envelope)["capsule"]
    assert UNSEEN in repr(capsule) and TEXT not in repr(capsule)


@pytest.mark.parametrize("padding", [0, 9000])
@pytest.mark.parametrize("text", ["a\0b", "\0\0\0\0", "ÿ\0ÿ", "end\0", 'é 日本語 🙂 "\\\n\u2028'])
def test_text_comes_back_exactly(key, text, padding):
    policy = Policy.load(VECTORS / "wide.yaml")
    texts = [" " * padding + text] * 5
    capsule = Verifier(policy, key.public_key()).verify(
        pack(parabiont.Issuer(policy, key), *texts).envelope, NOW
    )
    assert [item.text for item in capsule.state] == texts


def test_results_are_frozen_and_a_capsule_cannot_be_saved(issuer, verifier):
    packed = pack(issuer)
    capsule = verifier.verify(packed.envelope)
    for result, field in (packed, "bond_id"), (capsule, "state"), (capsule.state[0], "text"):
        with pytest.raises(AttributeError):
            setattr(result, field, "other")
    with pytest.raises(TypeError, match="bond_id"):
        pickle.dumps(capsule)
    assert len({capsule, verifier.verify(packed.envelope), verifier.verify(pack(issuer).envelope)}) == 2


def test_an_error_carries_its_fields_and_survives_pickling(issuer, verifier):
    with fails(Refused, "expired") as caught:
        verifier.verify(pack(issuer).envelope, now=NOW + 600)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.stopped_at) == (Refused, "policy-verified")
    assert str(error) == f"refused (expired): {caught.value.message}"


def test_a_verifier_takes_several_policies_keys_and_leeway(policy, key, identity):
    wide, third = Policy.load(VECTORS / "wide.yaml"), PrivateKey.generate()
    rotating = [key.public_key(), identity.public_key()]
    verifier = Verifier(
        [policy, wide], [third.public_key()], issuers={"planner": rotating}, leeway=5, clock=NOW
    )
    for signer, name in (key, "planner"), (identity, "planner"), (third, third.public_key().fingerprint):
        for each in policy, wide:
            assert verifier.verify(pack(parabiont.Issuer(each, signer), now=NOW + 5).envelope).issuer == name
    with fails(Refused, "not-yet-valid"):
        verifier.verify(pack(parabiont.Issuer(policy, key), now=NOW + 6).envelope)
    with fails(Invalid, "argument-invalid"):
        Verifier(policy, [])


def test_the_clock_is_the_systems_by_default(issuer, policy, key):
    verifier = Verifier(policy, key.public_key())
    assert verifier.verify(pack(issuer, now=None).envelope).state[0].text == TEXT
    with fails(Refused, "expired"):
        verifier.verify(pack(issuer, now=1000).envelope)


def test_rendering_keeps_its_budget_and_names_what_it_leaves_out(issuer, verifier):
    capsule = verifier.verify(pack(issuer, "first", "x" * 200, "y" * 200).envelope)
    whole = capsule.render()
    assert whole.omitted == () and "| first\n" in whole.text and f"{whole}" == whole.text
    cut = capsule.render(len(whole.text) - 1)
    assert cut.omitted == ("item-2",) and "yyy" not in cut.text
    with fails(Refused, "over-budget"):
        capsule.render(0)


def test_selecting_and_strict_packing_say_what_is_withheld(issuer, policy):
    candidate = candidate_of(TEXT, "the password", "unread")
    review = parabiont.approve(candidate, {"item-0", "item-1"})
    selected, withheld = policy.select(candidate, review)
    assert selected == ("item-0",)
    assert [item[:2] for item in withheld] == [("item-1", "sensitive"), ("item-2", "not-reviewed")]
    for attempt in policy.select, issuer.pack:
        with fails(Refused, "approved-item-withheld") as caught:
            attempt(candidate, review, strict=True)
        assert caught.value.withheld == withheld


def test_a_policy_describes_itself_and_decides_tool_calls(policy):
    starter = Policy.parse(Policy.starter("coder", "review"))
    described = starter.policy_id, starter.audience, starter.purpose, starter.lease_seconds
    assert described == ("starter", "coder", "review", 600)
    policy.check_tool("context_read", bytes=65536)
    policy.check_tool("workspace_read", bytes=1, path=Path("notes.md"))
    with fails(Refused, "tool-denied"):
        policy.check_tool("context_read", bytes=65537)
    with fails(Refused, "tool-denied"):
        policy.check_tool("workspace_read", bytes=1, path="notes.txt")


def test_keys_go_through_pem_raw_bytes_and_files(key, tmp_path):
    public = key.public_key()
    assert public.to_pem() == (VECTORS / "issuer.pub.pem").read_text()
    files = key.save(tmp_path / "keys")
    same = [
        PrivateKey.load(files.private_key).public_key(),
        PrivateKey.parse(key.to_pem()).public_key(),
        PublicKey.load(files.public_key),
        PublicKey.parse(public.to_pem().encode()),
    ]
    assert {each.fingerprint for each in same} == {files.fingerprint}
    raw = bytes.fromhex("03a107bff3ce10be1d70dd18e74bc09967e4d6309ba50d5f1ddc8664125531b8")
    assert PublicKey.from_raw(raw).fingerprint == hashlib.sha256(raw).hexdigest() == files.fingerprint
    with fails(Invalid, "file-unusable"):
        PrivateKey.generate().save(tmp_path / "keys")
    with fails(Invalid, "key-invalid"):
        PublicKey.load(files.private_key)


def test_inspecting_checks_nothing(issuer):
    inspection = parabiont.inspect(issuer.parcel(pack(issuer).envelope).parcel)
    assert (inspection.verification_state, inspection.internally_consistent) == ("unknown", True)
    assert inspection.object_type == "parabiont-parcel/v0.1"
    surface = parabiont.Surface.parse(inspection.name)
    assert (surface.context, surface.profile, surface.priority) == ("release-work", "build-agent", "normal")
    parts = {name: getattr(surface, name) for name in ("time", "context", "profile", "priority", "extension")}
    assert parabiont.Surface.build(**parts) == surface
    with fails(Refused, "surface-invalid") as caught:
        parabiont.Surface.build(**parts | {"profile": "Not Valid"})
    assert caught.value.details["segment"] == "profile"


def test_schemas_visible_text_and_capabilities():
    assert "bond_id" in parabiont.schema()["properties"]
    assert "approved" in parabiont.schema("review")["properties"]
    assert parabiont.visible("a\x1b[0m\0") == "a<U+001B>[0m<U+0000>"
    report = parabiont.capabilities()
    assert "sqlite" in report.engines and report.records[0].consumer and report.never_merged[0].states
