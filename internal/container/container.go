// Package container is what the Docker image decides for a node: which volume
// holds its data, what it binds and advertises, and what the variables of the
// other common Kafka images mean.
//
// Every way of starting a node ends in glass server-start, which calls Prepare.
// A decision is handed on as a KAFKA_* variable, and only for a setting that the
// user has left out. Outside the image nothing is decided.
//
//	settings.go        what the user wrote, and adding a default beneath it
//	data.go            which folder holds the data; mounts.go and access.go serve it
//	listeners.go       what to bind and to advertise
//	dialects.go        the files and variables of Apache's and Bitnami's images, and of Kubernetes
//	wurstmeister.go    that image's variables; topics.go is KAFKA_CREATE_TOPICS
//	broker_id.go       an id from ZooKeeper
//	testcontainers.go  what its modules expect
//	memory.go          fitting into the container's memory
//	warnings.go        what is no cause for a warning in a container
//	cub/, probes/      the commands that health checks call
package container

import (
	"context"
	"net/netip"
	"os"
	"path/filepath"

	"glassbroker/broker/events"
)

// RootVariable is set by the image, to "/". A test sets it to a folder that is
// laid out like the image. Labs clear every KAFKA_* variable, so their nodes
// behave in a container as they do anywhere.
const RootVariable = "KAFKA_IMAGE_ROOT"

// Inside reports whether this process runs in the image.
func Inside() bool { return os.Getenv(RootVariable) != "" }

// Plan is how to start a node.
type Plan struct {
	// File and Environment take the place of the ones that Prepare was given.
	File        string
	Environment []string
	// Notes say what was decided. They come with an error too.
	Notes []events.Event

	inside  bool
	gateway netip.Addr
	topics  []topic
}

// planner holds a Plan while it is being made.
type planner struct {
	*settings
	plan Plan
	root string
	// given is the settings before any dialect was translated.
	given *settings
	// foreign is true once a variable shows that the settings were written for
	// Bitnami's or wurstmeister's image, and so rely on its defaults.
	foreign bool
}

// Prepare makes the plan for a node with these settings. The file may be "".
func Prepare(ctx context.Context, file string, environment, overrides []string) (*Plan, error) {
	p := &planner{settings: newSettings(file, environment, overrides), given: newSettings(file, environment, overrides)}
	p.root = p.take(RootVariable)
	if p.root == "" {
		return &Plan{File: file, Environment: environment}, nil
	}
	err := p.decide(ctx)
	p.plan.inside = true
	p.plan.gateway = readGateway(p.path("/proc/net/route"))
	p.plan.File = p.file
	p.plan.Environment = p.environment()
	return &p.plan, err
}

func (p *planner) decide(ctx context.Context) error {
	p.findMountedFile()
	p.dropServiceVariables()
	p.translateBitnami()
	if err := p.translateWurstmeister(ctx); err != nil {
		return err
	}
	p.replaceEmbeddedZooKeeper()
	folder, err := p.chooseDataFolder()
	if err != nil {
		return err
	}
	if err := checkAccess(folder); err != nil {
		return err
	}
	if err := p.chooseBrokerID(ctx, folder); err != nil {
		return err
	}
	p.chooseListeners()
	p.chooseInternalReplicas()
	p.fitMemory(limitGoToContainer())
	if len(p.defaults) > 0 {
		p.note(events.Server.Info("image-defaults", "The image adds what the settings leave out: {settings}", "settings", p.defaults))
	}
	return nil
}

func (p *planner) note(event events.Event) { p.plan.Notes = append(p.plan.Notes, event) }

// path finds one of the image's own paths.
func (p *planner) path(inImage string) string { return filepath.Join(p.root, inImage) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
