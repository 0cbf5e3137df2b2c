package container

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
)

// image is a folder laid out like a container, with a table of mounts of its own.
type image struct {
	t         *testing.T
	root      string
	mountinfo string
	file      string
	overrides []string
}

// newImage has only the anonymous volume that every container gets.
func newImage(t *testing.T) *image {
	i := &image{t: t, root: t.TempDir()}
	i.mountAnonymous(ownFolder)
	return i
}

func (i *image) path(inImage string) string { return filepath.Join(i.root, inImage) }

func (i *image) write(inImage, content string) string {
	require.NoError(i.t, os.MkdirAll(filepath.Dir(i.path(inImage)), 0o755))
	require.NoError(i.t, os.WriteFile(i.path(inImage), []byte(content), 0o644))
	return i.path(inImage)
}

func (i *image) mount(source, point, options, filesystem string) {
	i.mountinfo += fmt.Sprintf("712 690 254:1 %s %s %s,relatime master:1 - %s /dev/vda1 rw\n", source, point, options, filesystem)
	i.write("/proc/self/mountinfo", i.mountinfo)
}

func (i *image) mountNamed(point string) {
	i.mount("/docker/volumes/shop_kafka/_data", point, "rw", "ext4")
}

func (i *image) mountAnonymous(point string) {
	i.mount("/docker/volumes/"+strings.Repeat("5e", 32)+"/_data", point, "rw", "ext4")
}

func (i *image) prepare(variables ...string) (*Plan, error) {
	return Prepare(i.t.Context(), i.file, append(variables, RootVariable+"="+i.root), i.overrides)
}

// start is what a node would start with.
type start struct {
	*config.Broker
	plan *Plan
	// kinds and warnings are of all that is logged before the start.
	kinds, warnings []string
}

func (i *image) load(variables ...string) start {
	i.t.Helper()
	plan, err := i.prepare(variables...)
	require.NoError(i.t, err)
	cfg, warnings, err := config.Load(plan.File, plan.Environment, i.overrides)
	require.NoError(i.t, err)
	s := start{Broker: cfg, plan: plan}
	for _, note := range plan.Notes {
		s.add(note)
	}
	for _, warning := range warnings {
		s.add(plan.Review(warning))
	}
	return s
}

func (s *start) add(event events.Event) {
	s.kinds = append(s.kinds, event.Kind)
	if event.Level >= slog.LevelWarn {
		s.warnings = append(s.warnings, event.Kind)
	}
}

// setting is what the plan hands on for a setting.
func (s start) setting(name string) string {
	return newSettings(s.plan.File, s.plan.Environment, nil).get(name)
}
