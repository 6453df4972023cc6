# Options are described in docs/local-stack.md. Make hands them to infra/local/stack as environment variables.

TOOLS_DIR ?= .tools
override TOOLS_DIR := $(if $(filter /%,$(firstword $(TOOLS_DIR))),,$(CURDIR)/)$(TOOLS_DIR)
export TOOLS_DIR

python := PYTHONPATH=infra/local "$(TOOLS_DIR)/run/bin/python" -s
stack := $(python) -m stack
lint := PATH="$(TOOLS_DIR)/lint/bin:$$PATH"
files = git ls-files -z --cached --others --exclude-standard

.PHONY: help demo up down reset invoke openapi api-docs bench bench-scale test test-services test-services-down lint lint-rust lint-scripts tools
.NOTPARALLEL:

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-20s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: tools ## Start the stack, run a sale and print its statement
	@$(stack) demo

up: tools ## Start the stack in the background (MODE=single PROFILE=release SEED=none LIMITS=high PORT_OFFSET=100)
	@$(stack) up

down: tools ## Stop the stack, and keep its data
	@$(stack) down

reset: tools ## Stop the stack, and drop its data
	@$(stack) reset

invoke: tools ## Run `cargo lambda invoke` on a function (F=shop) with its sample event, or with EVENT=FILE
	@$(stack) invoke

openapi: ## Regenerate docs/openapi.json from the routers
	cargo build --workspace --bin stampede
	"$${CARGO_TARGET_DIR:-target}/debug/stampede" openapi >docs/openapi.json

api-docs: ## Install Swagger UI, with which the local site shows the API at /docs
	@infra/local/install-tools.sh node
	PATH="$(TOOLS_DIR)/node/bin:$$PATH" npm install --prefix "$(TOOLS_DIR)/api-docs" --ignore-scripts --no-audit \
		--no-fund swagger-ui-dist@5.35.0

bench: tools ## Measure crowds, a whole visit, cold starts, the writer, growth, draws and shards (ONLY=http,lambda QUICK=yes PEER=URL)
	@$(python) -m bench speed

bench-scale: tools ## Time every read on small data and on a thousand times as much (PROFILE=release)
	@$(python) -m bench scale

test: tools infra/cdk/node_modules/.package-lock.json cdk-node ## Run the tests on services of their own (T=part_of_a_name runs only some)
	@$(stack) test
	@$(if $(T),,$(MAKE) --no-print-directory test-site test-example)

test-services: tools ## Leave test services running, for quick rounds of `cargo test`
	@$(stack) test-services

test-services-down: tools ## Stop those, and drop their data
	@$(stack) test-services-down

.PHONY: record-release fuzz sabotage

record-release: tools infra/cdk/node_modules/.package-lock.json cdk-node ## Save what this commit stores and offers, for `make test` to hold later code to
	@$(stack).release

fuzz: tools ## Look for a 500 or a reply off the schema, with schemathesis (EXAMPLES=25 for each operation)
	@infra/local/install-tools.sh fuzz
	@$(stack).fuzz

sabotage: tools ## Show that the fault test notices the loss of a safeguard, such as the outbox or a turn in line
	cargo build --workspace
	@$(stack).sabotage

lint: lint-rust lint-scripts ## Check formatting, lints and types

lint-rust:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- --deny warnings
	@infra/local/install-tools.sh deny
	"$(TOOLS_DIR)/deny/bin/cargo-deny" --locked check bans licenses sources

lint-scripts:
	@infra/local/install-tools.sh lint
	@$(lint) ruff format --check
	@$(lint) ruff check
	@$(lint) mypy
	@$(files) '*.sh' .ci/run | $(lint) xargs -0 shellcheck
	@$(lint) selene --config infra/local/selene.toml lua

tools: ## Install the pinned tools (the other commands do so when needed)
	@infra/local/install-tools.sh run

include infra/deploy.mk
include web/site.mk
include examples/examples.mk
include infra/server/server.mk
