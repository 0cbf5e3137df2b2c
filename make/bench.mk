.PHONY: bench

bench: build kafka ## Measure this broker beside Apache Kafka (ROWS="bulk synced", ARGS="-scale 0.1")
	@$(GO) run -trimpath ./tests/bench $(ARGS) $(ROWS)
