# A learner's seat: docker compose exec seat bash
#
#   the book                  http://127.0.0.1:8080
#   make playground           http://127.0.0.1:8090, and its brokers on 127.0.0.1:9092 to 9094
name: glassbroker-workshop

services:
  seat:
    image: ${WORKSHOP_IMAGE:-glassbroker-workshop}
    pull_policy: never
    build:
      context: ../..
      dockerfile: docker/workshop/Dockerfile
      target: workshop
    hostname: seat
    init: true # labs leave daemons for process 1 to reap
    ports:
      - 127.0.0.1:${BOOK_PORT:-8080}:8080
      - 127.0.0.1:${LIVE_PORT:-8090}:8090
      # The same numbers on both sides, so one advertised address suits both.
      - 127.0.0.1:${PLAYGROUND_PORTS:-9092-9094}:${PLAYGROUND_PORTS:-9092-9094}
    environment:
      GLASS_PORTS: ${PLAYGROUND_PORTS:-9092-9094}
      GLASS_LANG: ${GLASS_LANG:-en}
      TZ: ${TZ:-UTC}
    volumes:
      - exercises:/home/learner/glassbroker/my-exercises

volumes:
  exercises:
