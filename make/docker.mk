SCRIPTS += $(wildcard docker/*/*.sh)

.PHONY: images workshop-bundle docker-test

up-%: ## Start environment N in Docker: single, networks, cluster, zookeeper or workshop
	@docker/environment.sh up "$*"

down-%: ## Stop it, and keep its data unless WIPE=1
	@docker/environment.sh down "$*"

images: ## Build the Docker images again (HOST_BUILT=1 BASE_IMAGE=NAME pulls nothing)
	@GO="$(GO)" docker/images.sh

workshop-bundle: ## Save the images and Compose files in dist/workshop, for a room without internet
	@GO="$(GO)" docker/bundle.sh

docker-test: build ## Check every environment on a Docker engine
	@GO="$(GO)" docker/test.sh

# tests/docker tries the data folder of a Kafka that ran on ZooKeeper.
test-java: kafka3
