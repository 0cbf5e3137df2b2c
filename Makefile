GO ?= go
export CGO_ENABLED := 0

.PHONY: build
build: ## Build bin/glass and the bin/kafka-*.sh names
	@$(GO) build -trimpath -o bin/glass ./cmd/glass
