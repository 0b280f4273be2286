#!/bin/sh
# Tests the Go package and the Go examples against the install that pkg-config finds.
# `make test SUITES=bindings/go/test.sh` stages one and runs this.
set -eu
cd "$(dirname "$0")"

for tool in go pkg-config; do
    command -v "$tool" > /dev/null || { echo "Skipping the Go tests: $tool is not installed."; exit 77; }
done

# Go's caches see neither the library, nor the header, nor what pkg-config says. So results are never
# reused, and a checksum among the flags rebuilds the package for another header or prefix.
include=$(pkg-config --variable=includedir parabiont)
checksum=$(echo "$include" | cat - "$include/parabiont.h" | cksum | cut -d' ' -f1)
export CGO_ENABLED=1 CGO_CPPFLAGS="-DPARABIONT_INSTALL=$checksum" GOFLAGS=-count=1 GOPROXY=off

go test -race .
(cd ../../examples/go && go test .)

# With the tag, the package must compile against the header of a build that has no store.
without_store=$(mktemp -d)
trap 'rm -rf "$without_store"' EXIT
grep -v '^#define PARABIONT_HAS_STORE' "$include/parabiont.h" > "$without_store/parabiont.h"
CGO_CPPFLAGS="-I$without_store" go build -tags parabiont_nostore .
