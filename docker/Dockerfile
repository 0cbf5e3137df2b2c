# Built from the top of the repository:
#
#   docker build -f docker/Dockerfile -t glassbroker .
#
#   broker       the default: a broker and its tools, built from source
#   host-built   the same around dist/glass-linux, with no need of GO_IMAGE
#
# A builder without BuildKit runs every stage above its target. So host-built
# comes first and builds even without its binary, and the seat has a Dockerfile
# of its own. What the image decides for a node is in internal/container.

ARG BASE_IMAGE=debian:13.6-slim
ARG GO_IMAGE=golang:1.26.7-trixie

FROM ${BASE_IMAGE} AS runtime
LABEL org.opencontainers.image.title="Glassbroker" \
    org.opencontainers.image.description="A Kafka broker that you can see through, with Kafka's command-line tools"
COPY docker/image/install-missing.sh /usr/local/sbin/install-missing
RUN sh /usr/local/sbin/install-missing iproute2 kcat lsof netcat-openbsd procps tzdata
COPY docker/image /usr/local/share/glassbroker
RUN sh /usr/local/share/glassbroker/lay-out.sh
ENV LANG=C.UTF-8 LOG_DIR=/var/log/kafka KAFKA_IMAGE_ROOT=/
WORKDIR /var/lib/kafka
VOLUME /var/lib/kafka/data
EXPOSE 9092
HEALTHCHECK --interval=5s --timeout=10s --start-period=2m CMD ["glass", "health"]
ENTRYPOINT ["/entrypoint.sh"]

FROM runtime AS host-built
# A wildcard may match nothing, as long as another source does.
COPY docker/image/no-binary.sh dist/glass-linu[x] dist/THIRD-PARTY-NOTICES.tx[t] /usr/local/bin/
RUN cd /usr/local/bin \
    && if [ -f glass-linux ]; then \
        mv glass-linux glass && rm no-binary.sh && chmod 755 glass \
        && if [ -f THIRD-PARTY-NOTICES.txt ]; then chmod 644 *.txt && mv *.txt /usr/local/share/glassbroker/; \
            else echo "This image has no licence notices: scripts/notices.sh >dist/THIRD-PARTY-NOTICES.txt makes them."; fi \
        && sh /usr/local/share/glassbroker/link-tools.sh /usr/local/bin /usr/bin; \
    else \
        mv no-binary.sh glass && chmod 755 glass; \
    fi
USER kafka

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /glass ./cmd/glass \
    && bash scripts/notices.sh >/THIRD-PARTY-NOTICES.txt

FROM runtime AS broker
COPY --from=build /glass /usr/local/bin/glass
COPY --from=build /THIRD-PARTY-NOTICES.txt /usr/local/share/glassbroker/
RUN sh /usr/local/share/glassbroker/link-tools.sh /usr/local/bin /usr/bin
USER kafka
