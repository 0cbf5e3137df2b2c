# A learner's seat: the source, Go, a JDK, Maven and ZooKeeper. Built from the top
# of the repository:
#
#   docker build -f docker/workshop/Dockerfile -t glassbroker-workshop .

ARG BASE_IMAGE=debian:13.6-slim
ARG GO_IMAGE=golang:1.26.7-trixie

FROM ${GO_IMAGE} AS go
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

FROM ${BASE_IMAGE} AS seat
COPY docker/image/install-missing.sh /usr/local/sbin/install-missing
COPY docker/image/link-tools.sh /usr/local/sbin/link-tools
ENV LANG=C.UTF-8
RUN sh /usr/local/sbin/install-missing iproute2 kcat lsof netcat-openbsd procps tzdata \
        curl default-jdk-headless less make maven nano vim-tiny \
    && useradd --non-unique --uid 1000 --user-group --create-home --shell /bin/bash learner \
    && install -d -o learner -g learner /home/learner/go /home/learner/go/pkg \
        /home/learner/glassbroker /home/learner/glassbroker/my-exercises \
    && ln -sf /usr/local/go/bin/go /usr/local/go/bin/gofmt /usr/local/bin/
COPY --from=go /usr/local/go /usr/local/go
COPY --from=go --chown=learner:learner /go/pkg/mod /home/learner/go/pkg/mod
# A GO_IMAGE for building without a network brings /opt/zookeeper and /opt/examples. Maven is then asked for nothing.
COPY --from=go /opt /opt
COPY --chown=learner:learner . /home/learner/glassbroker
WORKDIR /home/learner/glassbroker
ENV HOME=/home/learner
USER learner
# This fills Go's cache too, so the first lab starts without a long build.
RUN make build && bash scripts/notices.sh >bin/THIRD-PARTY-NOTICES.txt
# This builds the programs of labs 23 and 24 and the Spring example. It fills Maven's cache,
# so they can be edited and built again with no network.
RUN if [ -d /opt/examples ]; then \
        mkdir -p "$HOME/.cache/glassbroker" && ln -s /opt/examples "$HOME/.cache/glassbroker/examples"; \
    else \
        bin/glass examples-install && mvn --batch-mode --quiet --file examples/spring package; \
    fi
USER root
RUN install bin/glass /usr/local/bin/glass \
    && install -D -m 644 -t /usr/local/share/glassbroker bin/THIRD-PARTY-NOTICES.txt \
    && sh /usr/local/sbin/link-tools /usr/local/bin \
    && echo "cat /home/learner/glassbroker/docker/image/welcome.txt" >>/home/learner/.bashrc

# What else Maven fetches for ZooKeeper is left behind in this stage.
FROM seat AS zookeeper-jars
RUN if [ ! -d /opt/zookeeper ]; then \
        XDG_CACHE_HOME=/tmp glass zookeeper-install \
        && mkdir -p /opt/zookeeper/lib \
        && cp /tmp/glassbroker/zookeeper-*/*.jar /opt/zookeeper/lib/; \
    fi

FROM seat AS workshop
LABEL org.opencontainers.image.title="Glassbroker workshop" \
    org.opencontainers.image.description="A learner's seat, with the source, the labs and the book"
COPY --from=zookeeper-jars /opt/zookeeper /opt/zookeeper
# Loopback would hide the pages and the brokers from a published port.
ENV ZOOKEEPER_HOME=/opt/zookeeper GLASS_LISTEN=0.0.0.0:8090 GLASS_BIND=0.0.0.0
USER learner
EXPOSE 8080 8090
HEALTHCHECK --interval=5s --timeout=10s --start-period=1m \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "--output", "/dev/null", "http://127.0.0.1:8080/"]
CMD ["glass", "book", "--listen", "0.0.0.0:8080"]
