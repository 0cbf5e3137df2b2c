# Keeps to make 3.81, which is what a Mac has.
GO ?= go
export CGO_ENABLED := 0

LABS := $(patsubst labs/%/lab.sh,%,$(wildcard labs/*/lab.sh))
JAVA_LABS := 16-zookeeper 23-poison-pill 24-streams-connect
SCRIPTS := .ci/run $(wildcard scripts/*.sh scripts/kafka/bin/*.sh docker/*.sh labs/*.sh labs/bin/* labs/*/lab.sh incidents/*.sh tests/incidents/*.sh tests/clients/programs/*.sh)
GOLANGCI_LINT ?= golangci-lint
# A cache for each checkout. With -trimpath two checkouts have the same keys, and
# each would be given the other's findings, in files that it cannot open.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.lint
ON_KAFKA := $(filter kafka,$(BROKER) $(TOOLS))

.PHONY: help build labs test test-go test-labs test-java parity kafka kafka3 zookeeper examples chapters lint clean

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z0-9%-]+:.*## / { sub(/%/, "N", $$1); printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/glass, and bin/kafka-*.sh beside it
	@[ -x bin/glass ] || case "$${GLASS_LANG:-$${LC_ALL:-$${LC_MESSAGES:-$$LANG}}}" in \
		ko*) echo "bin/glass를 빌드합니다. 처음에는 코어 두 개에서 1분 남짓 걸리고, 다음부터는 몇 초면 됩니다." ;; \
		*) echo "Building bin/glass. The first time takes about a minute on two cores, and later ones a few seconds." ;; \
	esac >&2
	@$(GO) build -trimpath -o bin/glass ./cmd/glass
	@bin/glass link bin

labs: build ## List the labs
	@bin/glass lab

lab-%: build $(if $(ON_KAFKA),kafka) ## Run lab N (BROKER=kafka, TOOLS=kafka, STEP=1, KEEP=1, WATCH=1, GLASS_LANG=ko)
	@bin/glass lab $*

lab-16: $(if $(filter kafka,$(BROKER)),kafka3)

test: test-go test-labs test-exercises ## Run every test and lab that needs only Go, make and bash
	@echo "Left out, because they need Java, Maven or kcat (make test-java runs them):"
	@grep -rl '^//go:build external' --include='*_test.go' . | xargs grep -ho '^func Test[A-Za-z0-9]*' | grep -vx 'func TestMain' | sed 's/^func /  /'
	@for lab in $(JAVA_LABS); do echo "  lab $$lab"; done

# The slow packages mostly wait for timeouts, so more of them run at once than there are cores.
test-go:
	$(GO) test -trimpath -p $$(($$(getconf _NPROCESSORS_ONLN) + 2)) ./...

test-labs: build
	@scripts/test-labs.sh $(filter-out $(JAVA_LABS),$(LABS))

test-java: build kafka zookeeper examples ## Run the rest: Kafka's own tools, kcat, Prometheus, ZooKeeper, Spring, Streams and Connect against this broker
	@scripts/test-external.sh
	@scripts/test-labs.sh $(JAVA_LABS)

parity: build kafka kafka3 ## Run the labs with Kafka's tools, then they, the incidents and the protocol tests on Apache Kafka, compare every API, then MirrorMaker 2 (LABS="1 2")
	@for lab in $(LABS); do \
		TOOLS=kafka bin/glass lab $$lab && BROKER=kafka TOOLS=kafka bin/glass lab $$lab || exit 1; \
	done
	BROKER=kafka TOOLS=kafka INCIDENTS_AT_ONCE=1 scripts/test-incidents.sh $(INCIDENTS)
	BROKER=kafka $(GO) test -trimpath -count=1 -timeout 30m -tags external ./tests/protocol
	BROKER= $(GO) test -trimpath -count=1 -timeout 30m -p 1 -tags parity ./tests/parity ./tests/mirror

kafka: ## Fetch Apache Kafka into .kafka with Maven, unless KAFKA_HOME is set
	@[ -n "$(KAFKA_HOME)" ] || scripts/install-kafka.sh

kafka3: # Kafka 3.9, the last with ZooKeeper, for lab 16 with BROKER=kafka
	@[ -n "$(KAFKA3_HOME)" ] || scripts/install-kafka.sh 3.9.1 .kafka3

zookeeper: build ## Fetch Apache ZooKeeper with Maven, unless ZOOKEEPER_HOME is set
	@bin/glass zookeeper-install

examples: build ## Build the Java programs of labs 23 and 24 with Maven, after which those labs need no network
	@bin/glass examples-install

chapters: ## Fill in the snippets and tables of the chapters and docs
	@$(GO) run -trimpath ./build/chapters

lint: ## Run golangci-lint, go vet (for macOS too) and shellcheck
	GOFLAGS=-trimpath $(GOLANGCI_LINT) run --build-tags external,clients,parity ./...
	$(GO) vet -trimpath -tags external,clients,parity ./...
	GOOS=darwin GOARCH=arm64 $(GO) vet -trimpath -tags external,clients,parity ./...
	shellcheck -x $(SCRIPTS)

include $(wildcard make/*.mk)

clean: ## Remove what was built; data/ stays
	rm -rf bin dist
