.PHONY: exercises test-exercises

bin/exercise: $(wildcard internal/exercise/*.go internal/source/*.go)
	@$(GO) build -trimpath -o $@ ./internal/exercise

exercises: bin/exercise ## List the exercises
	@bin/exercise

exercise-%: bin/exercise ## Write one function of the broker yourself (HINT=1, 2 or 3)
	@bin/exercise $*

test-exercises:
	GLASS_LANG=en $(GO) test -trimpath -count=1 -timeout 20m -parallel 3 ./internal/exercise -run Untouched -prove
