CARGO ?= cargo
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))

.PHONY: build demo test lint header

build:
	$(CARGO) build --locked --release

demo: build
	examples/demo.sh $(TARGET)/release/parabiont

test:
	$(CARGO) test --locked

lint:
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	$(CARGO) clippy --locked --all-targets --no-default-features --features cli -- -D warnings

# Prints the path of the header that cbindgen makes from the present source.
generated_header = $(CARGO) check --locked --no-default-features --features header --message-format json \
	| sed -n '/\#parabiont@\|\/parabiont\#/s/.*"out_dir":"\([^"]*\)".*/\1\/parabiont.h/p'

header:
	cp "$$($(generated_header))" include/parabiont.h
