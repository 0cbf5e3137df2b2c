SCRIPTS += $(wildcard docker/*/*.sh)

.PHONY: images docker-test test-image lint-image

up-%: ## Start environment N in Docker: single, networks, cluster, zookeeper or workshop
	@docker/environment.sh up "$*"

down-%: ## Stop it, and keep its data unless WIPE=1
	@docker/environment.sh down "$*"

images: ## Build the Docker images again (HOST_BUILT=1 BASE_IMAGE=NAME pulls nothing)
	@GO="$(GO)" docker/images.sh

docker-test: build ## Check every environment on a Docker engine
	@GO="$(GO)" docker/test.sh

test-image: zookeeper ## Build the broker's image with buildah and test it, as root on Linux with no engine
	@GO="$(GO)" docker/buildah.sh

lint-image:
	GOFLAGS=-trimpath $(GOLANGCI_LINT) run --build-tags external,buildah ./tests/docker

# tests/docker tries the data folder of a Kafka that ran on ZooKeeper.
test-java: kafka3
