package playground

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"glassbroker/internal/cluster"
	"glassbroker/internal/live"
)

// panel is what the buttons need to know.
type panel struct {
	Bootstrap string        `json:"bootstrap"`
	Frozen    []int32       `json:"frozen,omitempty"`
	Cut       []int32       `json:"cut,omitempty"`
	Slow      []int32       `json:"slow,omitempty"`
	Stream    *streamStatus `json:"stream,omitempty"`
	Waiting   int64         `json:"waiting"` // records that are neither acknowledged nor given up
	Consumers []consumer    `json:"consumers,omitempty"`
}

// Describe implements live.Controls.
func (p *playground) Describe() any {
	p.mu.Lock()
	defer p.mu.Unlock()
	described := panel{Bootstrap: p.bootstrap(), Stream: p.producer.stream.describe()}
	described.Cut, described.Slow = p.network.list(p.network.cut), p.network.list(p.network.slow)
	for _, client := range p.producer.clients {
		described.Waiting += client.BufferedProduceRecords()
	}
	for id, pid := range p.frozen {
		if p.cluster.Node(id).PID() == pid {
			described.Frozen = append(described.Frozen, id)
		}
	}
	members := p.watcher.Members()
	for _, c := range p.consumers {
		described.Consumers = append(described.Consumers, consumer{
			Name: c.Name, Group: c.Group, Running: c.process.Running(), Killed: c.Killed, Joined: members[[2]string{c.Group, c.Name}],
		})
	}
	return described
}

// Do implements live.Controls.
func (p *playground) Do(a live.Action) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return live.Textf("The playground is stopping.", "플레이그라운드가 종료 중입니다.")
	}
	switch a.Name {
	case "start", "stop", "kill", "freeze", "thaw":
		return p.actOnNode(a.Name, a.Node)
	case "produce":
		return p.producer.send(a)
	case "cut", "reconnect", "slow", "full-speed":
		return p.actOnNetwork(a.Name, a.Node)
	case "start-stream":
		return p.producer.startStream(a)
	case "stop-stream":
		return p.producer.stopStream()
	case "create-topic":
		return p.producer.topics.pressCreate(a)
	case "add-consumer":
		return p.addConsumer(a.Topic, a.Group)
	case "stop-consumer":
		return p.endConsumer(a.Consumer, syscall.SIGTERM)
	case "kill-consumer":
		return p.endConsumer(a.Consumer, syscall.SIGKILL)
	}
	return fmt.Errorf("there is no action %q", a.Name)
}

func (p *playground) actOnNode(action string, id int32) error {
	node := p.cluster.Node(id)
	if node == nil {
		return live.Textf("There is no node %d.", "%d번 노드는 없습니다.", id)
	}
	pid := node.PID()
	switch {
	case action == "start" && pid != 0:
		return live.Textf("Node %d is already running.", "%d번 노드는 이미 실행 중입니다.", id)
	case action != "start" && pid == 0:
		return live.Textf("Node %d is not running.", "%d번 노드는 실행 중이 아닙니다.", id)
	}
	note := func(english, korean string) { p.watcher.Note(live.Textf(english, korean, id)) }
	delete(p.frozen, id)
	switch action {
	case "start":
		note("You started node %d.", "%d번 노드를 시작했습니다.")
		if err := node.Launch(context.Background()); err != nil {
			return err
		}
		go p.reportFailedStart(id)
	case "stop":
		note("You stopped node %d with SIGTERM. It says goodbye first.", "%d번 노드에 SIGTERM을 보냈습니다. 컨트롤러에 알린 뒤 종료합니다.")
		go node.Stop(context.Background()) //nolint:errcheck // the page shows whether it has gone
	case "kill":
		note("You killed node %d with SIGKILL. It tells nobody.", "%d번 노드를 SIGKILL로 죽였습니다. 아무에게도 알리지 못합니다.")
		node.Kill()
	case "freeze":
		note("You froze node %d with SIGSTOP. Its sockets stay open.", "%d번 노드를 SIGSTOP으로 멈췄습니다. 소켓은 열린 채입니다.")
		p.frozen[id] = pid
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		return node.Freeze(ctx)
	case "thaw":
		note("You resumed node %d with SIGCONT.", "%d번 노드를 SIGCONT로 재개했습니다.")
		return node.Thaw()
	}
	return nil
}

func (p *playground) actOnNetwork(action string, id int32) error {
	if p.cluster.Node(id) == nil {
		return live.Textf("There is no node %d.", "%d번 노드는 없습니다.", id)
	}
	note := func(english, korean string, values ...any) { p.watcher.Note(live.Textf(english, korean, values...)) }
	switch n := p.network; {
	case action == "cut" && n.set(n.cut, id, true):
		note("You cut node %d off from the other nodes. Clients still reach it.", "%d번 노드와 다른 노드 사이의 네트워크를 끊었습니다. 클라이언트는 계속 접속할 수 있습니다.", id)
	case action == "reconnect" && n.set(n.cut, id, false):
		note("You reconnected node %d.", "%d번 노드의 네트워크를 다시 연결했습니다.", id)
	case action == "slow" && n.set(n.slow, id, true):
		note("You slowed broker %d: each of its fetches now reaches the leader %v late.",
			"%d번 브로커를 느리게 했습니다. 이 브로커의 Fetch 요청은 %v 늦게 리더에 도착합니다.", id, fetchDelay)
	case action == "full-speed" && n.set(n.slow, id, false):
		note("You let broker %d fetch at full speed again.", "%d번 브로커의 복제 속도를 되돌렸습니다.", id)
	}
	return nil
}

// reportFailedStart speaks for a node that ends before the watcher can ask it why.
func (p *playground) reportFailedStart(id int32) {
	node := p.cluster.Node(id)
	pid := node.PID()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	ended := cluster.Wait(ctx, func() error {
		if pid != 0 && node.PID() == pid {
			return errStillRunning
		}
		return nil
	}) == nil
	if words := lastWords(node); ended && words != "" {
		p.watcher.Warn(live.Textf("Node %d ended: %s", "%d번 노드가 종료되었습니다: %s", id, words))
	}
}

var errStillRunning = errors.New("it is still running")
