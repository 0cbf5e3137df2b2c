package playground

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func defaults() options { return options{brokers: 3, port: 9092, bind: "127.0.0.1"} }

func TestBadFlagsAreNamed(t *testing.T) {
	require.NoError(t, defaults().check())
	for want, spoil := range map[string]func(*options){
		"--brokers must be from 1 to 9":  func(o *options) { o.brokers = 0 },
		"--controllers must be":          func(o *options) { o.controllers = -1 },
		"--port must be from 1 to 65533": func(o *options) { o.port = 65534 },
		"no client can dial 0.0.0.0":     func(o *options) { o.advertise = "0.0.0.0" },
		"--advertise takes a host alone": func(o *options) { o.advertise = "localhost:9092" },
		"--bind takes a host alone":      func(o *options) { o.bind = "" },
		"--override takes NAME=VALUE":    func(o *options) { o.overrides = []string{"num.io.threads"} },
		"the playground sets log.dirs":   func(o *options) { o.overrides = []string{"log.dirs=data"} },
	} {
		o := defaults()
		spoil(&o)
		assert.ErrorContains(t, o.check(), want)
	}
}

func TestOnlyTheClientsListenerLeavesLoopback(t *testing.T) {
	o := defaults()
	o.bind, o.overrides = "0.0.0.0", []string{"min.insync.replicas=3"}
	network := newNetwork()
	defer network.close()
	c, err := o.layOut(t.TempDir(), "glass", network)
	require.NoError(t, err)
	defer c.Close()
	settings := c.Node(2).Settings
	assert.Regexp(t, `^PLAINTEXT://0\.0\.0\.0:9093,INTERNAL://127\.0\.0\.1:\d+,BUTTONS://127\.0\.0\.1:\d+,CONTROLLER://127\.0\.0\.1:\d+$`, settings["listeners"])
	assert.Regexp(t, `^PLAINTEXT://127\.0\.0\.1:9093,INTERNAL://127\.0\.0\.1:\d+,BUTTONS://127\.0\.0\.1:\d+$`, settings["advertised.listeners"])
	assert.Regexp(t, `^127\.0\.0\.1:\d+$`, settings["metrics.address"])
	assert.Equal(t, "3", settings["min.insync.replicas"])

	o.advertise = "::1"
	assert.Equal(t, "[::1]:9092,[::1]:9093,[::1]:9094", o.bootstrap())
}

func TestAKeptFolderIsOnlyUsedByThePlaygroundThatMadeIt(t *testing.T) {
	o := defaults()
	o.data = filepath.Join(t.TempDir(), "내 데이터")
	for range 2 {
		folder, err := o.folder()
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Join(folder, "node-1"), 0o755))
	}
	o.brokers = 4
	_, err := o.folder()
	assert.ErrorContains(t, err, "--brokers 3 --controllers 0")

	require.NoError(t, os.Remove(filepath.Join(o.data, shapeFile)))
	_, err = o.folder()
	assert.ErrorContains(t, err, "nodes that no playground made")
}
