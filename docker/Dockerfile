# Built from the top of the repository:
#
#   docker build -f docker/Dockerfile -t glassbroker .
#
#   broker       the default: a broker and its tools, built from source
#   host-built   the same around dist/glass-linux, with no need of GO_IMAGE
#   workshop     a learner's seat: the source, Go, and Java for ZooKeeper
#
# A builder without BuildKit runs every stage above its target. So host-built
# comes first, and it and workshop keep to what such a builder understands.

ARG BASE_IMAGE=debian:13.6-slim
ARG GO_IMAGE=golang:1.26.7-trixie

FROM ${BASE_IMAGE} AS tools
COPY docker/image/install-missing.sh /usr/local/sbin/install-missing
RUN sh /usr/local/sbin/install-missing iproute2 kcat lsof procps tzdata
COPY docker/image/link-tools.sh /usr/local/sbin/link-tools
ENV LANG=C.UTF-8

FROM tools AS runtime
COPY docker/image/entrypoint.sh /entrypoint.sh
# Group 0 and the open log folder are for docker run --user. Tutorials for
# Apache's image look for the tools in /opt/kafka/bin.
RUN useradd --non-unique --uid 1000 --user-group --home-dir /var/lib/kafka --shell /bin/bash kafka \
    && install -d -o kafka -g 0 -m 775 /var/lib/kafka /var/lib/kafka/data \
    && install -d -m 1777 /var/log/kafka \
    && mkdir -p /opt/kafka \
    && ln -s /usr/local/bin /opt/kafka/bin \
    && chmod 755 /entrypoint.sh
# log.dir is the weaker name, so KAFKA_LOG_DIRS wins over it.
ENV KAFKA_LOG_DIR=/var/lib/kafka/data LOG_DIR=/var/log/kafka
WORKDIR /var/lib/kafka
VOLUME /var/lib/kafka/data
EXPOSE 9092
HEALTHCHECK --interval=5s --timeout=10s --start-period=2m CMD ["glass", "health"]
ENTRYPOINT ["/entrypoint.sh"]

FROM runtime AS host-built
COPY dist/glass-linux /usr/local/bin/glass
RUN chmod 755 /usr/local/bin/glass && sh /usr/local/sbin/link-tools /usr/local/bin
USER kafka

FROM ${GO_IMAGE} AS go
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

FROM tools AS seat
RUN sh /usr/local/sbin/install-missing curl default-jre-headless less make nano vim-tiny \
    && useradd --non-unique --uid 1000 --user-group --create-home --shell /bin/bash learner \
    && install -d -o learner -g learner /home/learner/go /home/learner/go/pkg \
        /home/learner/glassbroker /home/learner/glassbroker/my-exercises \
    && ln -sf /usr/local/go/bin/go /usr/local/go/bin/gofmt /usr/local/bin/
COPY --from=go /usr/local/go /usr/local/go
COPY --from=go --chown=learner:learner /go/pkg/mod /home/learner/go/pkg/mod
COPY --chown=learner:learner . /home/learner/glassbroker
WORKDIR /home/learner/glassbroker
ENV HOME=/home/learner
USER learner
# This fills Go's cache too, so the first lab starts without a long build.
RUN make build
USER root
RUN install bin/glass /usr/local/bin/glass \
    && sh /usr/local/sbin/link-tools /usr/local/bin \
    && echo "cat /home/learner/glassbroker/docker/image/welcome.txt" >>/home/learner/.bashrc

# Maven fetches ZooKeeper here and is left behind. A GO_IMAGE for building
# without a network brings the jars in /opt/zookeeper instead.
FROM seat AS zookeeper-jars
COPY --from=go /opt /opt
RUN if [ ! -d /opt/zookeeper ]; then \
        sh /usr/local/sbin/install-missing maven \
        && XDG_CACHE_HOME=/tmp glass zookeeper-install \
        && mkdir -p /opt/zookeeper/lib \
        && cp /tmp/glassbroker/zookeeper-*/*.jar /opt/zookeeper/lib/; \
    fi

FROM seat AS workshop
COPY --from=zookeeper-jars /opt/zookeeper /opt/zookeeper
# Loopback would hide the pages and the brokers from a published port.
ENV ZOOKEEPER_HOME=/opt/zookeeper GLASS_LISTEN=0.0.0.0:8090 GLASS_BIND=0.0.0.0
USER learner
EXPOSE 8080 8090
HEALTHCHECK --interval=5s --timeout=10s --start-period=1m \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "--output", "/dev/null", "http://127.0.0.1:8080/"]
CMD ["glass", "book", "--listen", "0.0.0.0:8080"]

# Go compiles for the other architecture far faster than it runs under emulation.
FROM --platform=${BUILDPLATFORM} ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=${TARGETARCH} go build -trimpath -ldflags "-s -w" -o /glass ./cmd/glass

FROM runtime AS broker
COPY --from=build /glass /usr/local/bin/glass
RUN sh /usr/local/sbin/link-tools /usr/local/bin
USER kafka
