package config

import (
	"strings"

	"glassbroker/broker/events"
)

const metricsAddress = "metrics.address"

// metrics checks where the metrics are to be served.
func (l *loader) metrics(environment []string) {
	if !l.isSet(metricsAddress) {
		l.answerJMXPort(environment)
		return
	}
	_, _, err := splitAddress(string(l.get(metricsAddress)))
	if err != nil && l.sound(metricsAddress) {
		l.refuse(metricsAddress, "it is host:port, such as 127.0.0.1:9404, or :9404 for every interface")
	}
}

// answerJMXPort is for those who ask for metrics as they would ask Kafka.
func (l *loader) answerJMXPort(environment []string) {
	for _, entry := range environment {
		variable, port, _ := strings.Cut(entry, "=")
		if port != "" && (variable == "JMX_PORT" || variable == "KAFKA_JMX_PORT") {
			l.warnings = append(l.warnings, events.Server.Info("no-jmx",
				"{variable} does nothing, since this broker is no JVM. For its metrics over HTTP, set metrics.address=127.0.0.1:9404, "+
					"or in a container KAFKA_METRICS_ADDRESS=:9404", "variable", variable))
		}
	}
}
