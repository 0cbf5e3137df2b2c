.PHONY: faults faults-bugs

faults: ## Kill, freeze and cut off a cluster under load, and check what clients saw (ARGS="-faults 300")
	$(GO) run -trimpath ./tests/faults $(ARGS)

faults-bugs: ## Plant bugs in the broker, and see the checker of make faults catch each
	$(GO) run -trimpath ./tests/faults -bugs $(ARGS)
