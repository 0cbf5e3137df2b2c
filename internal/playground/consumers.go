package playground

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"glassbroker/broker/events"
	"glassbroker/internal/cluster"
	"glassbroker/internal/live"
)

const mostConsumers = 12

// consumer is a process of `glass worker`, so that killing it is the real thing.
type consumer struct {
	Name    string `json:"name"` // its client.id
	Group   string `json:"group"`
	Running bool   `json:"running"`
	Killed  bool   `json:"killed"`
	Joined  bool   `json:"joined"` // its group lists it

	process *cluster.Process
}

func (p *playground) addConsumer(topic, group string) error {
	if err := checkTopic(topic); err != nil {
		return err
	}
	group = strings.TrimSpace(group) // as a client does to every setting
	if group == "" || len(group) > 249 || events.Text(group) != group {
		return live.Textf("A group needs a name of 1 to 249 bytes, all printable.", "그룹 이름은 출력 가능한 문자로 1~249바이트여야 합니다.")
	}
	// The latest of those that have ended stay, as their group may still count them.
	ended := func(c *consumer) bool { return !c.process.Running() }
	if len(slices.DeleteFunc(slices.Clone(p.consumers), ended)) >= mostConsumers {
		return live.Textf("At most %d consumers can run at once.", "컨슈머는 한 번에 %d개까지 실행할 수 있습니다.", mostConsumers)
	}
	if len(p.consumers) >= 2*mostConsumers {
		oldest := slices.IndexFunc(p.consumers, ended)
		p.consumers = slices.Delete(p.consumers, oldest, oldest+1)
	}

	p.hired++
	name := fmt.Sprint("worker-", p.hired)
	output, err := os.Create(filepath.Join(p.cluster.Spec.Dir, name+".log"))
	if err != nil {
		return err
	}
	defer output.Close()
	// It is slow enough for lag to be seen, and its session short enough to sit through.
	command := exec.Command(p.cluster.Spec.Glass, "worker", "--bootstrap-server="+strings.Join(p.cluster.Addresses(), ","),
		"--topic="+topic, "--group="+group, "--name="+name, "--work-ms=200", "--commit=sync",
		"--command-property=max.poll.records=3", "--command-property=session.timeout.ms=10000",
		"--command-property=auto.offset.reset=earliest", "--command-property=allow.auto.create.topics=false")
	command.Stdout, command.Stderr = output, output
	process, err := cluster.StartProcess(command)
	if err != nil {
		return err
	}
	p.consumers = append(p.consumers, &consumer{Name: name, Group: group, process: process})
	p.watcher.Note(live.Textf("You started %s, which reads %s in group %s.", "%s 컨슈머를 시작했습니다. %[3]s 그룹에서 %[2]s 토픽을 읽습니다.", name, topic, group))
	go p.producer.topics.ensure(topic)
	go func() {
		if _ = process.Wait(context.Background()); command.ProcessState.ExitCode() == 1 {
			p.watcher.Warn(live.Textf("%s has failed. %s says why.", "%s 컨슈머가 실패했습니다. 원인은 %s 파일에 있습니다.", name, output.Name()))
		}
	}()
	return nil
}

func (p *playground) endConsumer(name string, signal syscall.Signal) error {
	i := slices.IndexFunc(p.consumers, func(c *consumer) bool { return c.Name == name && c.process.Running() })
	if i < 0 {
		return live.Textf("%s is not running.", "%s 컨슈머는 실행 중이 아닙니다.", events.Text(name))
	}
	if signal == syscall.SIGKILL {
		p.consumers[i].Killed = true
		p.watcher.Note(live.Textf("You killed %s with SIGKILL. It tells nobody.", "%s 컨슈머를 SIGKILL로 죽였습니다. 아무에게도 알리지 못합니다.", name))
	} else {
		p.watcher.Note(live.Textf("You stopped %s with SIGTERM. It leaves its group first.", "%s 컨슈머에 SIGTERM을 보냈습니다. 그룹에서 탈퇴한 뒤 종료합니다.", name))
	}
	return p.consumers[i].process.Signal(signal)
}
