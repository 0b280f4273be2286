"""Every line of the vectors that pin the library to the Python reference."""

import json

import pytest
from support import VECTORS, fails, pack, vectors

import parabiont


def each(name):
    return pytest.mark.parametrize("line", vectors(name), ids=lambda line: line.get("name"))


def policy_of(line):
    return parabiont.Policy.load(VECTORS / f"{line['policy']}.yaml")


@each("verify")
def test_verify(line):
    verifier = parabiont.Verifier(policy_of(line), [parabiont.PublicKey.load(VECTORS / "issuer.pub.pem")])
    for envelope in line["envelope"], line["envelope"].encode():
        if line["refused_as"]:
            with pytest.raises(parabiont.Refused) as caught:
                verifier.verify(envelope, line["now"])
            assert caught.value.reason in line["refused_as"]
        else:
            parsed = json.loads(line["envelope"].encode())
            capsule = verifier.verify(envelope, line["now"])
            assert [item._asdict() for item in capsule.state] == parsed["capsule"]["state"]
            assert verifier.verify(parsed, line["now"]) == capsule


@each("pack")
def test_pack(line, key):
    issuer = parabiont.Issuer(policy_of(line), key)
    try:
        packed = issuer.pack(line["candidate"], line["review"], bond_id=line["bond_id"], now=line["now"])
        envelope, withheld = json.loads(packed.envelope), packed.withheld
    except (parabiont.Refused, parabiont.Invalid) as error:
        envelope, withheld = None, error.withheld
    assert envelope == line["envelope"]
    assert {item.id: item.reason for item in withheld} == line["withheld"]


@each("policies")
def test_policy(line):
    if line["digest"]:
        assert parabiont.Policy.parse(line["text"]).digest == line["digest"]
    else:
        with fails(parabiont.Invalid, "policy-invalid"):
            parabiont.Policy.parse(line["text"])


@each("screen")
def test_screen(line, issuer):
    withheld = {item.id: item.reason for item in pack(issuer, "plain", line["text"]).withheld}
    assert (withheld.get("item-1") == "sensitive") == line["sensitive"]
