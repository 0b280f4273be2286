"""Updates, rotation, limits on issuers, and revoked keys."""

from support import NOW, VECTORS, fails, pack

import parabiont
from parabiont import Absent, Invalid, Refused


def test_an_update_holds_against_a_renewal_of_the_old_envelope(issuer, receiver):
    first = pack(issuer, "old")
    second = pack(issuer, "new", updates=first.envelope)
    receiver.accept_batch([first.envelope, second.envelope])
    with fails(Refused, "superseded"):
        receiver.accept(issuer.renew(first.envelope, now=NOW).parcel)
    assert receiver.read(first.bond_id, latest=True).state[0].text == "new"
    assert receiver.accept(issuer.notice(first.envelope)).seen is True
    assert receiver.accept(issuer.notice(pack(issuer).envelope)).seen is False


def test_another_key_must_say_that_it_is_a_rotation(issuer, policy, identity):
    first, successor = pack(issuer), parabiont.Issuer(policy, identity)
    with fails(Refused, "bad-signature"):
        successor.notice(first.envelope)
    with fails(Refused, "bad-signature"):
        pack(successor, updates=first.envelope)
    assert successor.notice(first.envelope, rotation=True)
    assert pack(successor, updates=first.envelope, rotation=True).bond_id != first.bond_id


def test_a_missing_id_is_not_the_newest_bond(issuer, receiver):
    receiver.accept(pack(issuer).envelope)
    with fails(Invalid, "argument-invalid"), receiver.hand_over({}.get("bond_id"), latest=True):
        pass


def test_an_issuer_is_held_to_its_own_policies(issuer, policy, key):
    issuers, wide = {"planner": key.public_key()}, parabiont.Policy.load(VECTORS / "wide.yaml")
    verifier = parabiont.Verifier(policy, issuers=issuers, issuer_policies={"planner": wide})
    with fails(Refused, "policy-not-permitted"):
        verifier.verify(pack(issuer).envelope, NOW)
    with fails(Invalid, "argument-invalid"):
        parabiont.Verifier(policy, issuers=issuers, issuer_policies={"planner": []})


def test_an_issuers_keys_are_revoked_by_name_after_a_dry_run(issuer, key, receiver, store):
    bond_id = receiver.accept(pack(issuer).envelope).bond_id
    preview = store.revoke_key(issuer="planner", dry_run=True)
    assert (preview.keys, preview.erased) == ((key.public_key().fingerprint,), 1)
    assert receiver.read(bond_id)
    assert store.revoke_key(issuer="planner") == preview
    with fails(Refused, "issuer-revoked"):
        receiver.read(bond_id)


def test_only_a_first_capsule_makes_a_store_on_demand(issuer, verifier, tmp_path):
    receiver = parabiont.Receiver(verifier, parabiont.Store.on_demand(tmp_path / "new.db"))
    first = pack(issuer)
    with fails(Absent, "store-absent"):
        receiver.accept(issuer.renew(first.envelope, now=NOW).parcel)
    assert receiver.accept(first.envelope).bond_id == first.bond_id
