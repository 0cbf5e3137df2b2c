// Package alerts tests config/alerts.yml with promtool, and with a real Prometheus that
// scrapes a cluster. The tests have the build tag external.
package alerts
