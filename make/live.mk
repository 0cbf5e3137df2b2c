.PHONY: playground lint-pages test-pages

playground: build ## Start a cluster and a page that shows it live (ARGS="--brokers 5")
	@bin/glass playground $(ARGS)

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts

lint-pages: node_modules/.package-lock.json ## Check the pages' scripts with eslint and tsc (needs Node.js)
	node_modules/.bin/eslint internal tests/pages
	node_modules/.bin/tsc

test-pages: build node_modules/.package-lock.json ## Test the book and the live view in headless Chromium (needs Node.js)
	node --test --test-concurrency=1 --test-reporter=spec tests/pages/*.test.js
