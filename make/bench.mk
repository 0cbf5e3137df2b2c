.PHONY: bench

bench: build kafka ## Measure this broker beside Apache Kafka and kfake (ROWS="bulk synced", ARGS="-scale 0.1")
	@$(GO) build -trimpath -o bin/bench/kfake ./tests/bench/kfake
	@$(GO) run -trimpath ./tests/bench $(ARGS) $(ROWS)
