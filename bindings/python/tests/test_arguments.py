"""What Python can hold and C cannot is an error, never a silent change."""

import json
from pathlib import Path
from types import MappingProxyType

import pytest
from support import NOW, TEXT, UNSEEN, candidate_of, fails, pack, vectors

import parabiont
from parabiont import Invalid, Refused

SURROGATES = ["\ud800", "a\udcffb", "\ud83d" + "\ude42"]
NUMBERS = [float("nan"), float("inf"), NOW + 2**64, NOW + 0.5, 10**400, 10**5000, True]


def test_a_document_is_bytes_str_or_any_mapping(issuer, verifier):
    envelope = pack(issuer).envelope
    parsed = json.loads(envelope)
    for form in (
        bytearray(envelope),
        memoryview(envelope),
        envelope.decode(),
        parsed,
        MappingProxyType(parsed),
    ):
        assert verifier.verify(form).state[0].text == TEXT


@pytest.mark.parametrize("wrong", [None, 5, [], Path("envelope.json"), {"capsule": object()}, {"a": b"b"}])
def test_other_types_are_invalid(verifier, wrong):
    with fails(Invalid, "argument-invalid") as caught:
        verifier.verify(wrong)
    assert caught.value.message.startswith("envelope: ")


def test_endless_nesting_is_invalid(verifier):
    circular, deep = {}, {}
    circular["capsule"] = circular
    for _ in range(100_000):
        deep = {"capsule": deep}
    for envelope in circular, deep:
        with fails(Invalid, "argument-invalid"):
            verifier.verify(envelope)


@pytest.mark.parametrize("text", SURROGATES, ids=ascii)
def test_lone_surrogates_never_cross(issuer, verifier, receiver, store, text):
    envelope = json.loads(pack(issuer, "🙂").envelope)
    envelope["capsule"]["state"][0]["text"] = text
    for form in envelope, json.dumps(envelope, ensure_ascii=False):
        with fails(Refused, "malformed-json"):
            verifier.verify(form)
    with fails(Invalid, "candidate-invalid"):
        parabiont.approve(candidate_of(text), ["item-0"])
    policy = policy_with(topics=[text])
    with fails(Invalid, "policy-invalid"):
        parabiont.Policy.parse(policy)
    for attempt in parabiont.visible, receiver.read, store.revoke, store.decision, store.backup:
        with fails(Invalid, "argument-invalid"):
            attempt(text)


def policy_with(**context):
    policy = {"version": "axionorm/v0.1", "policy_id": "p", "audience": "a", "purpose": "b", "tools": []}
    return policy | {"context": {"topics": ["t"], "kinds": ["fact"], "denied_labels": ["x"]} | context}


@pytest.mark.parametrize("label", ["a\x85b", "a \u2028 b", "\ufeff", "🙂", "a\0b"], ids=ascii)
def test_a_policy_dict_means_what_its_json_means(label):
    policy = policy_with(denied_labels=[label])
    assert parabiont.Policy.parse(policy).digest == parabiont.Policy.parse(json.dumps(policy)).digest


@pytest.mark.parametrize("number", NUMBERS, ids=range(len(NUMBERS)))
def test_numbers_are_not_rounded_or_wrapped(issuer, verifier, policy, key, store, number):
    envelope = pack(issuer).envelope
    attempts = [
        lambda: verifier.verify(envelope, now=number),
        lambda: verifier.verify(envelope).render(number),
        lambda: parabiont.Verifier(policy, key.public_key(), clock=number),
        lambda: parabiont.Verifier(policy, key.public_key(), leeway=number),
        lambda: pack(issuer, now=number),
        lambda: store.at(number),
        lambda: store.bonds(limit=number),
        lambda: parabiont.Policy.parse(policy_with(max_items=number)),
    ]
    for attempt in attempts:
        with pytest.raises(Invalid):
            attempt()
    edited = json.loads(envelope)
    edited["capsule"]["issued_at"] = number
    with pytest.raises((Invalid, Refused)):
        verifier.verify(edited)


def test_a_nul_cuts_nothing_short(issuer, verifier, store, tmp_path):
    with fails(Refused, "malformed-json"):
        verifier.verify(pack(issuer).envelope + b"\0more")
    with fails(Invalid, "argument-invalid"):
        store.revoke(UNSEEN + "\0")
    for attempt in store.backup, lambda path: parabiont.Store.open(path, create=True):
        with pytest.raises(Invalid):
            attempt(f"{tmp_path}/cut\0short")
    assert not (tmp_path / "cut").exists()


def test_a_file_name_need_not_be_utf8(tmp_path):
    file = tmp_path / "policy-\udcff"
    file.write_text(vectors("policies")[0]["text"])
    assert parabiont.Policy.load(file).policy_id == "release-handoff"


def test_a_wrong_handle_or_a_string_for_a_list_is_invalid(policy, key, verifier, receiver):
    attempts = [
        lambda: parabiont.Verifier(policy, [key]),
        lambda: parabiont.Verifier("policy.yaml", key.public_key()),
        lambda: parabiont.Verifier(policy, issuers=[key.public_key()]),
        lambda: parabiont.Issuer(key, policy),
        lambda: parabiont.Receiver(verifier, "bonds.db"),
        lambda: parabiont.PrivateKey.from_raw(32),
        lambda: parabiont.Policy.load(None),
        lambda: parabiont.approve(candidate_of(TEXT), "item-0"),
        lambda: receiver.accept_batch(b"{}"),
        lambda: receiver.accept(b"{}", notification="{"),
        lambda: receiver.read(None),
    ]
    for attempt in attempts:
        with fails(Invalid, "argument-invalid"):
            attempt()
    with pytest.raises(TypeError, match="class methods"):
        parabiont.Store()
    with pytest.raises(TypeError, match="only verifying"):
        parabiont.Capsule(b"{}")
