"""Pack reviewed context, accept it, read it, and revoke it."""

import tempfile
from pathlib import Path

import parabiont

policy = parabiont.Policy.parse(parabiont.Policy.starter("build-agent", "release-work"))
key = parabiont.PrivateKey.generate()

# The sender. Approval alone is not enough: the third item holds a credential.
candidate = (Path(__file__).parent.parent / "candidate.json").read_bytes()
review = parabiont.approve(candidate, ["branch", "flaky", "staging"])
packed = parabiont.Issuer(policy, key).pack(candidate, review)
for withheld in packed.withheld:
    print(f"withheld {withheld.id}: {withheld.reason}")

# The receiver, which has the policy, the public key and the envelope.
verifier = parabiont.Verifier(policy, [key.public_key()])
with (
    tempfile.TemporaryDirectory() as folder,
    parabiont.Store.open(Path(folder, "bonds.db"), create=True) as store,
    parabiont.Receiver(verifier, store) as receiver,
):
    bond_id = receiver.accept(packed.envelope).bond_id
    for item in receiver.read(bond_id).state:
        print(f"read {item.id}: {parabiont.visible(item.text)}")

    store.revoke(bond_id)
    try:
        receiver.read(bond_id)
    except parabiont.Refused as refusal:
        print(f"refused: {refusal.reason}")
