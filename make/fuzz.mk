FUZZ_TIME ?= 10m
FUZZ ?= $(shell grep -rho --include='*_test.go' '^func Fuzz[A-Za-z]*' broker tests | cut -c6-)

.PHONY: fuzz

# Go shrinks every input that reaches new code, for up to a minute each, and
# tries nothing new meanwhile. Left at that, a run with one worker does little else.
fuzz: ## Fuzz each parser and the request handlers (FUZZ=FuzzFrame, FUZZ_TIME=10m)
	@for target in $(FUZZ); do \
		file=$$(grep -rl --include='*_test.go' "^func $$target(" broker tests) || { echo "no fuzz target is named $$target"; exit 1; }; \
		echo "$$target"; \
		$(GO) test -trimpath -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 10x -parallel 1 ./$$(dirname $$file) || exit 1; \
	done
