// Package glassbroker carries the project's own text inside the binary, so that
// an installed glass needs no checkout.
package glassbroker

import "embed"

// Files holds the labs, the chapters, the docs, and the broker's source that they point at.
//
//go:embed labs chapters docs broker
var Files embed.FS
