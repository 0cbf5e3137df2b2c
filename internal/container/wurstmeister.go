package container

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
)

// commands pairs each variable that holds a shell command with the variable that
// its output is for. _{HOSTNAME_COMMAND} in any other stands for that output too.
var commands = [][2]string{
	{"HOSTNAME_COMMAND", "KAFKA_ADVERTISED_HOST_NAME"},
	{"PORT_COMMAND", "KAFKA_ADVERTISED_PORT"},
	{"BROKER_ID_COMMAND", "KAFKA_BROKER_ID"},
	{"RACK_COMMAND", "KAFKA_BROKER_RACK"},
}

func (p *planner) translateWurstmeister(ctx context.Context) error {
	for _, pair := range commands {
		if err := p.runCommand(ctx, pair[0], pair[1]); err != nil {
			return err
		}
	}
	p.translateHostAndPort()

	separator := cmp.Or(p.variables["KAFKA_CREATE_TOPICS_SEPARATOR"], ",")
	p.take("KAFKA_CREATE_TOPICS_SEPARATOR")
	var err error
	p.plan.topics, err = parseTopics(p.take("KAFKA_CREATE_TOPICS"), separator)
	return err
}

func (p *planner) runCommand(ctx context.Context, variable, target string) error {
	script := p.take(variable)
	if script == "" {
		return nil
	}
	command := exec.CommandContext(ctx, "bash", "-c", script)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s failed (%w). Write the value in %s instead", variable, err, target)
	}
	output := strings.TrimSpace(string(printed))
	if output == "" {
		return fmt.Errorf("%s printed nothing. Write the value in %s instead", variable, target)
	}
	for name, value := range p.variables {
		p.variables[name] = strings.ReplaceAll(value, "_{"+variable+"}", output)
	}
	p.variables[target] = cmp.Or(p.variables[target], output)
	return nil
}

// translateHostAndPort reads the four settings that Kafka had before listeners.
// As they did in Kafka, they give way to the newer two.
func (p *planner) translateHostAndPort() {
	host := p.take("KAFKA_HOST_NAME")
	port := p.take("KAFKA_PORT")
	advertisedHost := p.take("KAFKA_ADVERTISED_HOST_NAME")
	advertisedPort := p.take("KAFKA_ADVERTISED_PORT")
	if host+port+advertisedHost+advertisedPort == "" {
		return
	}
	p.foreign = true
	if p.get("listeners") != "" || p.get("advertised.listeners") != "" {
		return
	}
	port = cmp.Or(port, "9092")
	p.setDefault("listeners", "PLAINTEXT://"+net.JoinHostPort(cmp.Or(host, "0.0.0.0"), port))
	p.setDefault("advertised.listeners", "PLAINTEXT://"+net.JoinHostPort(cmp.Or(advertisedHost, host, hostname()), cmp.Or(advertisedPort, port)))
}
