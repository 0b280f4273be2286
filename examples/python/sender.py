"""Usage: sender.py DIR POLICY PRIVATE_KEY CANDIDATE

Publishes into the delivery folder DIR, as lines on standard input say, and prints the
bond id after each:

    send     a parcel of the candidate, which starts a new line
    renew    the next generation of that line
    revoke   the notice that closes it
"""

import json
import sys
from pathlib import Path

import parabiont


def main(folder: str, policy: str, key: str, candidate_file: str) -> None:
    issuer = parabiont.Issuer(
        parabiont.Policy.load(policy), parabiont.PrivateKey.load(key)
    )
    candidate = Path(candidate_file).read_bytes()
    # A real sender approves only what its reviewer has read.
    ids = [item["id"] for item in json.loads(candidate)["items"]]
    review = parabiont.approve(candidate, ids)

    latest = None
    for line in sys.stdin:
        command = line.strip()
        if command == "send":
            latest = issuer.parcel(issuer.pack(candidate, review).envelope)
            parabiont.publish(latest.parcel, folder)
        elif command == "renew" and latest:
            latest = issuer.renew(latest.parcel)
            parabiont.publish(latest.parcel, folder)
        elif command == "revoke" and latest:
            parabiont.publish(issuer.notice(latest.parcel), folder)
        else:
            sys.exit("expected send, and after it renew or revoke")
        print(latest.bond_id, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (parabiont.Error, OSError) as error:
        sys.exit(str(error))
