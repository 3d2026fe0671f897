GOLANGCI_LINT ?= golangci-lint
SERVERS ?= 8.0 8.4 9 mariadb
FUZZTIME ?= 10m
SOAKTIME ?= 30m
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: help build release test test-race test-peers test-matrix test-huge test-faults soak fuzz lint demo bench pgo

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/binwire, one static binary
	CGO_ENABLED=0 go build -trimpath -o bin/binwire ./cmd/binwire

# Without VERSION, Go stamps the commit's tag, or else its time and hash.
release: ## Build dist/: a static binary for each of PLATFORMS, stamped with VERSION, and their checksums
	rm -rf dist
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build -trimpath -buildvcs=auto -ldflags='-s -w -X main.version=$(VERSION)' -o dist/binwire-$$platform ./cmd/binwire || exit; \
	done
	cp LICENSE dist
	cd dist && sha256sum binwire-* > SHA256SUMS

# The profile would have everything compiled, or checked, a second time. The other suites keep it.
test test-race lint: export GOFLAGS += -pgo=off

# -count=1, because go test's cache cannot see the binary that the tests run.
test: ## Run every test, against real MySQL, Kafka and Debezium
	go test -count=1 -timeout=20m ./...

# GOFLAGS reaches the binaries that the tests build. Reports go to files, since a worker that is killed cannot fail by its status.
test-race: ## Run the same tests with the race detector, in them and in binwire
	reports=$$(mktemp -d); GOFLAGS="$$GOFLAGS -race" GORACE="log_path=$$reports/race atexit_sleep_ms=0" go test -count=1 -timeout=30m ./...; \
		status=$$?; find $$reports -type f -exec cat {} +; rmdir $$reports && exit $$status

test-peers: ## Run the slow tests beside other programs: Debezium's takeover and hand-back, Flink, a schema registry, HDFS and Chromium
	go test -count=1 -tags=peers -timeout=30m $$(grep -rl --include='*_test.go' '^//go:build peers' test | xargs -n 1 dirname | sort -u | sed 's|^|./|')

# The tests whose outcome depends on the server, which BINWIRE_TEST_SERVER chooses.
MATRIX_PACKAGES = ./test/capture ./test/cases ./test/ddl ./test/snapshot ./test/snapshotread ./test/start ./test/values
MATRIX_FAULTS = Test(WorkerKilled|ConnectionCutTwice)/default_with_GTIDs

test-matrix: ## Run the cases and the tests of types, DDL and crashes on each of SERVERS
	@results=; for server in $(SERVERS); do \
		echo "=== $$server"; export BINWIRE_TEST_SERVER=$$server; result=ok; \
		go test -count=1 -timeout=20m $(MATRIX_PACKAGES) || result=FAIL; \
		go test -count=1 -run='$(MATRIX_FAULTS)' ./test/e2e || result=FAIL; \
		results="$$results $$result $$server"; \
	done; \
	echo "=== all"; printf '%-4s %s\n' $$results; case $$results in *FAIL*) exit 1; esac

test-huge: ## Read a binlog of over 4 GiB and an event of over 1 GiB; verify five million rows; show 50 connectors and 10,000 tables in the console
	go test -count=1 -p=1 -tags=huge -timeout=30m -run=TestHuge ./test/capture ./test/verify
	go test -count=1 -tags=huge,peers -timeout=30m -run=TestHuge ./test/console

test-faults: ## Inject over 200 faults, and then plant some in the code; ARGS=-seed=N repeats a run
	go test -count=1 -tags=faults -timeout=90m -v -failfast -skip=TestSoak ./test/faults $(ARGS)

soak: ## Stream writes and DDL for SOAKTIME, and end with flat memory and equal topics
	go test -count=1 -tags=faults -timeout=0 -v -run=TestSoak ./test/faults -soak=$(SOAKTIME) $(ARGS)

# go test fuzzes one target at a time, and cannot list them without starting the tests' servers.
fuzz: ## Run every fuzz target for FUZZTIME, two at a time
	@grep -rEo --include='*_test.go' '^func Fuzz[[:alnum:]_]*' . | sed 's|/[^/]*:func | |' | \
		xargs -P 2 -L 1 sh -c 'output=$$(go test -run="^$$" -fuzz="^$$1$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=20x -parallel=1 "$$0" 2>&1); status=$$?; \
			[ $$status != 0 ] || output=$$(printf "%s\n" "$$output" | tail -n 3); \
			printf "=== %s in %s\n%s\n" "$$1" "$$0" "$$output"; exit $$status'

lint: ## Check style and errors
	go vet -tags=faults,huge,peers,profile ./...
	$(GOLANGCI_LINT) run ./...

demo: ## Watch changes in MySQL arrive in Kafka
	@go run ./test/demo

bench: ## Race binwire against Debezium; ARGS=-help lists the options
	@go run ./test/bench $(ARGS)

# The binary is named to pprof so that the result has its relative path, and none of this machine.
pgo: build ## Profile the benchmark anew for the compiler, which reads cmd/binwire/default.pgo
	export BINWIRE_PROFILES=$$(mktemp -d) && \
		GOFLAGS='-tags=profile -trimpath -pgo=off' CGO_ENABLED=0 go run ./test/bench -contender=binwire -runs=1 -scale=0.5 \
			-workload=bulk,avro,single-row,updates,large-json,large-text,narrow,snapshot && \
		go tool pprof -proto -symbolize=none -output=cmd/binwire/default.pgo bin/binwire $$BINWIRE_PROFILES/*.pprof && \
		rm -r $$BINWIRE_PROFILES
