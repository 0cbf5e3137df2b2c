// Package glassbroker carries the project's own text inside the binary, so that
// an installed glass needs no checkout.
package glassbroker

import "embed"

// Files holds the labs, the chapters, the docs, and the source that they point at.
// Of examples/ it leaves out target/, where Maven builds.
//
//go:embed labs chapters docs broker client config
//go:embed internal/cli internal/inspect internal/tools
//go:embed examples/*/pom.xml examples/*/src examples/connect/*.properties examples/connect/*.json
var Files embed.FS

// Incidents holds the incidents' scripts. They have the answers, so they stay out of
// Files, which the book publishes and a lab copies into its folder.
//
//go:embed incidents
var Incidents embed.FS
