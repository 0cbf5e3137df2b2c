.PHONY: book site test-by-hand

book: build ## Read the chapters in a browser, with the source beside them (ARGS="--listen 8081")
	@bin/glass book $(ARGS)

site: build ## Write the book to dist/site as static files
	@rm -rf dist/site
	@bin/glass book --write dist/site

test-by-hand: ## Paste each chapter's "By hand" blocks into a shell, and check what they print
	$(GO) test -trimpath -count=1 -tags byhand ./tests/byhand
