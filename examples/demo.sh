#!/bin/sh
# The main job from the command line. Usage: examples/demo.sh [PATH-TO-PARABIONT]
set -eu
[ $# -eq 0 ] || PATH="$(cd "$(dirname "$1")" && pwd):$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")/candidate.json" "$work"
cd "$work"

step() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$*"; "$@" 2>&1; }
refused() { status=0; run "$@" || status=$?; [ "$status" -eq 1 ]; }

step "The sender makes a key and a policy, and reviews three items."
run parabiont keygen keys
run parabiont policy init policy.yaml
run parabiont review candidate.json --approve branch flaky staging --out review.json

step "Packing withholds the credential that the reviewer missed."
run parabiont pack --candidate candidate.json --review review.json --policy policy.yaml \
    --private-key keys/issuer.pem --out envelope.json

step "The receiver accepts the envelope, and reads the bond."
set -- --policy policy.yaml --public-key planner=keys/issuer.pub.pem --store bonds.db
run parabiont accept envelope.json "$@"
bond=$(parabiont list --store bonds.db | cut -d ' ' -f 1)
run parabiont read "$bond" "$@"

step "A tampered copy is refused."
sed 's/Mondays/Fridays/' envelope.json > tampered.json
refused parabiont accept tampered.json "$@"

step "After a revocation, the read is refused."
run parabiont revoke "$bond" --store bonds.db
refused parabiont read "$bond" "$@"

step "The history says what happened."
run parabiont history show --store bonds.db
