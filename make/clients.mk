PROGRAMS := tests/clients/programs
PYTHON ?= python3
CLIENT_JARS := org.apache.kafka:kafka-clients:4.4.0 org.apache.kafka:kafka-streams:4.4.0 org.slf4j:slf4j-simple:1.7.36
KAFKAJS := $(PROGRAMS)/node/node_modules/.package-lock.json
SPRING_JAR := examples/spring/target/orders.jar

# What each client needs. CLIENTS chooses among them.
CLIENTS ?= java streams spring kcat confluent-kafka kafka-python kafkajs franz-go sarama kafka-go consumer-protocol
client-consumer-protocol: .clients/java/Client.class .clients/python/installed
client-java client-streams: .clients/java/Client.class
client-spring: $(SPRING_JAR)
client-confluent-kafka client-kafka-python: .clients/python/installed
client-kafkajs: $(KAFKAJS)
client-franz-go client-sarama client-kafka-go: .clients/go-clients
client-kcat:
	@command -v kcat >/dev/null || { echo "kcat is needed: 'brew install kcat' or 'apt install kcat'." >&2; exit 1; }

.PHONY: clients lint-clients

clients: $(addprefix client-,$(CLIENTS)) $(if $(ON_KAFKA),kafka) ## Try Java, Spring, Python, Node.js and Go clients (CLIENTS="spring kcat", BROKER=kafka)
	$(GO) test -trimpath -tags clients -count=1 -timeout 60m -v ./tests/clients \
		-run "TestClients/^($$(echo $(CLIENTS) | tr ' ' '|'))\$$"

.clients/java/Client.class: $(wildcard $(PROGRAMS)/java/*.java) .clients/jars/installed
	javac -Xlint:all,-path -Werror -cp '.clients/jars/*' -d .clients/java $(PROGRAMS)/java/*.java

.clients/jars/installed: make/clients.mk
	rm -rf .clients/jars
	scripts/maven-jars.sh .clients/jars $(CLIENT_JARS)
	@touch $@

$(SPRING_JAR): examples/spring/pom.xml $(wildcard examples/spring/src/main/*/*.properties examples/spring/src/main/java/*/*.java)
	mvn --batch-mode --quiet --file examples/spring/pom.xml package

.clients/python/installed: $(PROGRAMS)/python/requirements.txt
	$(PYTHON) -m venv .clients/python
	.clients/python/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(KAFKAJS): $(PROGRAMS)/node/package-lock.json
	cd $(PROGRAMS)/node && npm ci --no-audit --no-fund --ignore-scripts

.clients/go-clients: $(wildcard $(PROGRAMS)/go/*)
	$(GO) build -C $(PROGRAMS)/go -trimpath -o "$(CURDIR)/$@" .

.clients/linters/installed: .clients/python/installed
	.clients/python/bin/pip install --quiet --disable-pip-version-check ruff==0.17.5 mypy==2.4.1
	@mkdir -p $(@D) && touch $@

lint-clients: .clients/linters/installed $(KAFKAJS) node_modules/.package-lock.json ## Check the client programs (needs Python and Node.js)
	cd $(PROGRAMS)/go && GOFLAGS=-trimpath $(GOLANGCI_LINT) run ./...
	.clients/python/bin/ruff check --no-cache $(PROGRAMS)/python
	.clients/python/bin/ruff format --no-cache --check $(PROGRAMS)/python
	.clients/python/bin/mypy --strict --ignore-missing-imports --cache-dir .clients/linters $(PROGRAMS)/python
	node_modules/.bin/eslint $(PROGRAMS)/node
	node_modules/.bin/tsc --project $(PROGRAMS)/node
