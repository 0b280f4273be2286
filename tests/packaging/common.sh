# Sourced by the C and packaging suites, which then run in a scratch folder.
set -eu
export LC_ALL=C
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'status=$?; [ $status -eq 0 ] || [ $status -eq 77 ] || echo "failed: ${doing:-setting up}"; rm -rf "$work"' EXIT
cd "$work"
if [ "$(uname)" = Darwin ]; then shared=dylib; else shared=so; fi

step() {
    doing=$1
    echo "-- $1"
}

need() {
    for tool; do
        command -v "$tool" > /dev/null || { echo "skipped from here on: there is no $tool"; exit 77; }
    done
}

# exits STATUS COMMAND...: leaves what the command printed in ./output.
exits() {
    wanted=$1 got=0
    shift
    "$@" > output 2>&1 || got=$?
    [ $got -eq "$wanted" ] || { cat output; echo "$* gave $got, not $wanted"; return 1; }
}

# Writes policy.yaml, candidate.json, keys/ and envelope.json, with the parabiont on the PATH.
sample() {
    cp "$root/examples/candidate.json" .
    exits 0 parabiont keygen keys
    exits 0 parabiont policy init policy.yaml
    exits 0 parabiont review candidate.json --approve branch flaky --out review.json
    exits 0 parabiont pack --candidate candidate.json --review review.json --policy policy.yaml \
        --private-key keys/issuer.pem --out envelope.json
}

# verifies PROGRAM: a build of examples/c/verify.c takes the sample.
verifies() {
    exits 0 "$1" policy.yaml keys/issuer.pub.pem envelope.json
    grep -q 'cut on Mondays' output
}

# links_to BINARY NAME: whether it asks for a shared library with NAME in its name.
links_to() {
    if [ $shared = dylib ]; then otool -L "$1"; else readelf -d "$1" | grep NEEDED; fi | grep -q "$2"
}

# same_symbols PREFIX: compares an install's header, as ./declared, with its library.
same_symbols() {
    cc -E -P "$1/include/parabiont.h" | grep -o 'parabiont_[a-z0-9_]*(' | tr -d '(' | sort > declared
    grep -qx parabiont_verifier_verify declared
    if [ $shared = dylib ]; then nm -gU "$1/lib/libparabiont.dylib"; else nm -D --defined-only "$1/lib/libparabiont.so"; fi |
        sed 's/.* _\{0,1\}//' | sort | diff -u declared -
}
