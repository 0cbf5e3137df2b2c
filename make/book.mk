.PHONY: book site

book: build ## Read the chapters in a browser, with the source beside them (ARGS="--listen 8081")
	@bin/glass book $(ARGS)

site: build ## Write the book to dist/site as static files
	@rm -rf dist/site
	@bin/glass book --write dist/site
