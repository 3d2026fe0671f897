GOLANGCI_LINT ?= golangci-lint

.PHONY: help build test lint demo bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-6s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/binwire, one static binary
	CGO_ENABLED=0 go build -trimpath -o bin/binwire ./cmd/binwire

# -count=1, because go test's cache cannot see the binary that the tests run.
test: ## Run every test, against real MySQL, Kafka and Debezium
	go test -count=1 -timeout=20m ./...

lint: ## Check style, errors and the direction of imports
	go vet ./...
	$(GOLANGCI_LINT) run ./...

demo: ## Watch changes in MySQL arrive in Kafka
	@go run ./test/demo

bench: ## Race binwire against Debezium; ARGS=-help lists the options
	@go run ./test/bench $(ARGS)
