# Building and installing are described in docs/packaging.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

# The whole list of Cargo features: "default postgres", "cli store" for the system's SQLite, or "cli".
FEATURES ?= default
PROFILE ?= release
CARGO ?= cargo
CARGOFLAGS ?= --locked
PYTHON ?= python3

TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
# What `make` leaves for `make install`. Cargo never writes here, so no other build can slip in.
DIST ?= $(TARGET)/dist/$(PROFILE)
cargo_output = $(TARGET)/$(if $(CARGO_BUILD_TARGET),$(CARGO_BUILD_TARGET)/)$(patsubst dev,debug,$(PROFILE))
sources = Cargo.toml Cargo.lock $(wildcard .cargo/config.toml) $(shell find src include bindings/c -type f)
options = $(CARGOFLAGS) --profile $(PROFILE) --no-default-features --features 'capi $(FEATURES)'

.PHONY: build install demo generate stage venv test lint dist-check bench stress fuzz clean FORCE
.NOTPARALLEL:

build: $(DIST)/complete

$(DIST)/complete: $(DIST).options $(sources)
	CARGO='$(CARGO)' bindings/c/build '$(DIST)' '$(cargo_output)' '$(PROFILE)' 'capi $(FEATURES)' $(CARGOFLAGS)

# Rewritten only when it would differ, so that other options mean another build.
$(DIST).options: FORCE
	@mkdir -p '$(@D)'
	@now="$(options) $$RUSTFLAGS"; [ "$$now" = "$$(cat '$@' 2>/dev/null)" ] || echo "$$now" > '$@'

install:
	@if [ ! -f '$(DIST)/complete' ]; then \
	    echo 'There is no build by `make` yet, and `cargo build` sets no SONAME. Running `make` first.'; \
	    $(MAKE) build || { echo 'Run `make` as the user who has cargo, then `make install` again.'; exit 1; }; \
	elif [ -n "$$(find src include Cargo.toml -type f -newer '$(DIST)/complete')" ]; then \
	    echo 'warning: the sources have changed since `make`; installing what it built then.'; \
	fi >&2
	@DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' BINDIR='$(BINDIR)' LIBDIR='$(LIBDIR)' \
	    INCLUDEDIR='$(INCLUDEDIR)' DATADIR='$(DATADIR)' MANDIR='$(MANDIR)' bindings/c/install '$(DIST)'

# Unoptimised, because that builds several times faster.
demo: PROFILE = dev
demo:
	$(CARGO) build $(options)
	@examples/demo.sh '$(cargo_output)/parabiont'

generate: venv
	@.ci/tools go
	CARGO='$(CARGO)' PATH='$(VENV)/bin':"$$PATH" generate/run

clean:
	$(CARGO) clean

# Tests and benchmarks use the library as a user does: installed. `$(call stage,PROFILE,PREFIX)` installs
# it under target/, and `$(call within,PREFIX) COMMAND` runs a command against that install.
VENV := $(TARGET)/venv
stage = rm -rf '$(2)' && $(MAKE) --no-print-directory build install PROFILE=$(1) FEATURES='default postgres' \
	DIST='$(TARGET)/dist/staged-$(1)' DESTDIR= PREFIX='$(2)' BINDIR='$(2)/bin' LIBDIR='$(2)/lib' \
	INCLUDEDIR='$(2)/include' DATADIR='$(2)/share' MANDIR='$(2)/share/man'
within = PARABIONT_STAGE='$(1)' PARABIONT_VENV='$(VENV)' .ci/within

stage:
	@$(call stage,dev,$(TARGET)/stage)

venv:
	@PYTHON='$(PYTHON)' .ci/venv '$(VENV)'

# `make test SUITES=tests/c/run` runs one suite; "cargo" is the Rust tests.
SUITES ?= cargo generate/check tests/c/run tests/packaging/run bindings/python/tests/run bindings/go/test.sh \
	tests/frameworks/run tests/postgres/run tests/system/run

test:
	@.ci/tools bindfs c++ cmake go pkg-config strace valgrind
	@$(MAKE) --no-print-directory stage
	@$(MAKE) --no-print-directory venv || echo 'There is no venv: the suites that need Python cannot run.'
	@CARGO='$(CARGO)' $(call within,$(TARGET)/stage) .ci/suites $(SUITES)

lint: venv
	@.ci/tools go pkg-config
	@CARGO='$(CARGO)' PARABIONT_VENV='$(VENV)' .ci/lint

dist-check: venv
	@.ci/tools cmake pkg-config sqlite3
	@CARGO='$(CARGO)' PARABIONT_VENV='$(VENV)' .ci/suites tests/packaging/dist $(wildcard bindings/python/tests/install)

bench: venv
	@.ci/tools go hyperfine pkg-config
	@$(call stage,release,$(TARGET)/stage-release)
	@$(call within,$(TARGET)/stage-release) benches/run

stress fuzz: stage venv
	@$(call within,$(TARGET)/stage) tests/$@/run
