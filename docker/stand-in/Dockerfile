# Stands in for the official golang and zookeeper images where nothing can be
# pulled. docker/images.sh gathers its contents from the host.
ARG BASE_IMAGE=debian:13.6-slim
FROM ${BASE_IMAGE}
COPY install-missing.sh /tmp/
RUN sh /tmp/install-missing.sh default-jre-headless

COPY go /usr/local/go
COPY modules /go/pkg/mod
ENV GOPATH=/go PATH=/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

COPY examples /opt/examples
COPY jars /opt/zookeeper/lib
COPY glass zookeeper.sh /usr/local/bin/
COPY THIRD-PARTY-NOTICES.txt /usr/local/share/glassbroker/
ENV ZOOKEEPER_HOME=/opt/zookeeper ZOO_DATA_DIR=/data
CMD ["sh", "/usr/local/bin/zookeeper.sh"]
