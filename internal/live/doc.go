// Package live is the page that shows a running cluster: the playground's, or a lab's.
//
//	node ──unix socket──▶ Watcher ──▶ View ──JSON──▶ page/*.js
//
// Nothing is simulated. Each figure is what one node last said through package inspect,
// which puts no request on its listeners. What a node said before it fell silent stays
// on the page, marked as stale. Two things are worked out, as no node knows them: which
// connections are one client's, and why a consumer began where it did.
//
// The cluster: watcher.go asks the nodes; view.go, topics.go and groups.go join their
// answers, and focus.go chooses among too many; waits.go has the deadlines, hindrance.go
// why a write is held up, and history.go the charts; inside.go is one node's threads.
//
// The clients: connections.go keeps what was said on each connection, and claims.go what
// that gives away; clients.go sorts them into clients; story.go and beginnings.go follow
// one; account.go and refusals.go put a request into words.
//
// The rest: timeline.go merges the nodes' events, which package korean translates, and
// narration.go adds to them; stage.go is a lab's step; text.go is a sentence in both
// languages; book.go and handler.go serve it all.
package live
