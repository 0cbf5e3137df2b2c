// Package lab runs the labs.
//
// A lab is a bash script over labs/lib.sh. The script runs the commands. For
// everything else it asks the runner, one request at a time, over two pipes:
//
//	lab.sh ── lib.sh ──"expect", "why", "ready"…──▶ session ──▶ screen
//	   └── brokers, tools, workers
//
// The script has a process group of its own, which everything it starts shares.
// Ctrl-C reaches only the runner, and one signal to that group ends the lab.
//
// Files: catalog.go lists the labs, run.go is one run from start to clean-up, and
// workspace.go makes its folder and PATH. session.go answers the script, helped by
// expect.go, nodes.go, probe.go and processes.go. telling.go has the
// lab's voice, and screen.go and wrap.go draw. Ports, a node's settings and the
// requests that tell when it is ready come from internal/cluster.
//
// An incident is a script of the same kind, which breaks a cluster unseen and then
// leaves it to the learner. incident_catalog.go lists them, incident.go is one run,
// incident_words.go answers incidents/lib.sh, and incident_records.go reads and
// writes topics for it.
package lab
