PREFIX ?= /usr/local
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: dist install uninstall lint-workflows

dist: build ## Make archives and their checksums in dist/ (PLATFORMS="linux-amd64 darwin-arm64")
	@GO="$(GO)" scripts/dist.sh dist $(PLATFORMS)

install: build ## Install glass under PREFIX, which is /usr/local unless given
	@scripts/install.sh install "$(PREFIX)" "$(DESTDIR)"

uninstall: ## Remove it again
	@scripts/install.sh uninstall "$(PREFIX)" "$(DESTDIR)"

lint-workflows:
	actionlint .github/workflows/*.yml
