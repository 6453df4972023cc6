# The example store's commands, included by the Makefile. It is described in docs/your-store.md.

store_npm := cd examples/store && PATH="$(TOOLS_DIR)/node/bin:$$PATH" npm
store_packages := examples/store/node_modules/.package-lock.json

.PHONY: example test-example lint-example

lint: lint-example

example: $(store_packages) site-node ## Run a sale through the example store (STAMPEDE_KEY=KEY STAMPEDE_URL=URL)
	@$(store_npm) start --silent

test-example: $(store_packages) site-node
	@$(store_npm) test

lint-example: $(store_packages) site-node
	@$(store_npm) run lint

$(store_packages): examples/store/package-lock.json | site-node
	@$(store_npm) ci --ignore-scripts --no-audit --no-fund
