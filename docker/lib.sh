# shellcheck shell=bash
# What the scripts in this folder share. They run from the top of the repository.

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

need_engine() {
  local answer
  command -v docker >/dev/null ||
    fail "This needs a Docker engine, and there is no docker command." "The labs need none: try make lab-1."
  answer=$(docker version --format '{{.Server.Arch}}' 2>&1) ||
    fail "This needs a Docker engine, and none answers:" "$answer" "The labs need none: try make lab-1."
}

engine_architecture() { docker version --format '{{.Server.Arch}}'; }

# Compose is a plugin of docker, or a program of its own.
need_compose() {
  if docker compose version >/dev/null 2>&1; then
    COMPOSE=(docker compose)
  elif docker-compose version 2>/dev/null | grep -q '^Docker Compose version'; then # version 1 writes docker-compose
    COMPOSE=(docker-compose)
  else
    fail "This needs Docker Compose 2.21 or later, and 'docker compose version' fails."
  fi
}

# compose_in ENVIRONMENT ARGUMENT...
compose_in() { "${COMPOSE[@]}" --file "docker/$1/compose.yaml" "${@:2}"; }

environments() {
  local file
  for file in docker/*/compose.yaml; do basename "$(dirname "$file")"; done
}
