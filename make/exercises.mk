.PHONY: exercises test-exercises

bin/exercise: $(wildcard build/exercise/*.go build/exercise/cases/*.go internal/source/*.go)
	@$(GO) build -trimpath -o $@ ./build/exercise

exercises: bin/exercise ## List the exercises
	@bin/exercise

exercise-%: bin/exercise ## Write one function of the broker yourself (HINT=1, 2 or 3; STUB=1)
	@bin/exercise $*

test-exercises:
	GLASS_LANG=en $(GO) test -trimpath -count=1 -timeout 20m -parallel 3 ./build/exercise -prove
