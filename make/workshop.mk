.PHONY: workshop-bundle worksheets

workshop-bundle: build ## Put the archives, the book and the worksheets in dist/workshop, for a room without internet (IMAGES=1 adds Docker's)
	@GO="$(GO)" scripts/bundle.sh $(PLATFORMS)

worksheets: ## Write each workshop plan's worksheet and answer key to dist/worksheets
	@$(GO) run -trimpath ./build/worksheets dist/worksheets
