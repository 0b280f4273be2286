"""An agent loop that keeps only a bond id in its checkpoint.

It reads the bond before each model call, so a renewal or a revocation takes effect on
the next step.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import parabiont


@dataclass
class Checkpoint:
    """It holds no text: a saved copy would outlive both the lease and a revocation."""

    bond_id: str
    step: int = 0


def step(receiver: parabiont.Receiver, state: Checkpoint) -> None:
    state.step += 1
    with receiver.hand_over(state.bond_id, latest=True, consumer="planner") as handover:
        block = handover.capsule.render(max_bytes=8192)
        # Call your model here, with block.text in its prompt.
        size, bond_id = len(block.text), handover.capsule.bond_id
        print(f"step {state.step}: {size} characters of context from bond {bond_id}")


def main(folder: str) -> None:
    """Plays the sender too, which renews after one step and withdraws after two."""
    starter = parabiont.Policy.starter("build-agent", "release-work")
    policy, key = parabiont.Policy.parse(starter), parabiont.PrivateKey.generate()

    issuer = parabiont.Issuer(policy, key)
    candidate = (Path(__file__).parent.parent / "candidate.json").read_bytes()
    envelope = issuer.pack(candidate, parabiont.approve(candidate, ["branch"])).envelope
    later = [issuer.renew(envelope).parcel, issuer.notice(envelope)]

    store = parabiont.Store.open(Path(folder, "bonds.db"), create=True)
    verifier = parabiont.Verifier(policy, [key.public_key()])
    with store, parabiont.Receiver(verifier, store) as receiver:
        state = Checkpoint(receiver.accept(envelope).bond_id)
        while True:
            try:
                step(receiver, state)
            except parabiont.Refused as refusal:
                print(f"step {state.step}: refused {refusal.reason}")
                return
            receiver.accept(later.pop(0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
