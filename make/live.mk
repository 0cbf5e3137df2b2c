.PHONY: playground lint-pages test-pages

playground: build ## Start a cluster and a page that shows it live (ARGS="--brokers 5")
	@bin/glass playground $(ARGS)

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts

lint-pages: node_modules/.package-lock.json ## Check the pages' scripts with eslint and tsc (needs Node.js)
	node_modules/.bin/eslint internal tests/pages
	node_modules/.bin/tsc

PAGE_TESTS = node --test --test-concurrency=1 --test-reporter=spec

test-pages: build node_modules/.package-lock.json ## Test the book in headless Chromium and Firefox, and the live view (needs Node.js)
	$(PAGE_TESTS) tests/pages/*.test.js
	PAGES_BROWSER=firefox $(PAGE_TESTS) tests/pages/book.test.js tests/pages/search.test.js
