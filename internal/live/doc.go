// Package live is the page that shows a running cluster: the playground's, or a lab's.
//
//	node ──unix socket──▶ Watcher ──▶ View ──JSON──▶ page/*.js
//
// Nothing is simulated or inferred. Each figure is what one node last said through
// package inspect, which puts no request on its listeners. What a node said before
// it fell silent stays on the page, marked as stale.
//
// Files: watcher.go asks the nodes; view.go, topics.go and groups.go join their
// answers; inside.go is one node's threads and requests; timeline.go merges their
// events, which package korean translates; handler.go serves it all.
package live
