#!/bin/sh
# The main job from the command line. Usage: examples/demo.sh [PATH-TO-PARABIONT]
set -eu
[ $# -eq 0 ] || PATH="$(cd "$(dirname "$1")" && pwd):$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")/HANDOFF.md" "$work"
cd "$work"

step() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$*"; "$@" 2>&1; }

step "Two agents each get a home, and trust each other's card."
run parabiont init planner
run parabiont init builder
run parabiont trust builder/card.json --home planner
run parabiont trust planner/card.json --home builder

step "The planner shares its notes, and the secret in them is masked."
run parabiont share HANDOFF.md --to builder --home planner --approve-all
run parabiont context --home builder

step "The planner corrects the file, and shares it again."
sed 's/Mondays/Tuesdays/' HANDOFF.md > corrected && mv corrected HANDOFF.md
run parabiont share HANDOFF.md --home planner --approve-all
run parabiont context --home builder

step "The planner takes it back."
run parabiont withdraw handoff --home planner
run parabiont context --home builder
