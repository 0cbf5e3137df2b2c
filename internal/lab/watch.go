package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"glassbroker/internal/live"
	"glassbroker/internal/web"
)

// watch is WATCH=1: the lab's cluster on the live view.
type watch struct {
	live.Watcher
	url      string
	folder   string
	declared atomic.Pointer[[]string] // the nodes' ids
	stage    atomic.Pointer[live.Stage]
	unseen   bool // a result has come since the last pause
}

// startWatch serves the page until ctx ends.
func (s *session) startWatch(ctx context.Context) (*watch, error) {
	asked := os.Getenv("GLASS_LISTEN")
	listener, err := web.Listen(cmp.Or(asked, live.DefaultAddress))
	if err != nil && asked == "" {
		listener, err = web.Listen("0") // a playground or another lab has the usual port
	}
	if err != nil {
		return nil, fmt.Errorf("WATCH=1 cannot serve its page at GLASS_LISTEN=%s: %w", asked, cmp.Or(errors.Unwrap(err), err))
	}
	w := &watch{url: listener.URL(), folder: s.folder}
	w.declared.Store(&[]string{})
	w.stage.Store(&live.Stage{})
	w.Nodes, w.OwnClientID = w.pids, probe.ClientID
	page := live.Page{
		Watcher: &w.Watcher, Files: s.Files, Language: string(s.Language), Stage: func() live.Stage { return *w.stage.Load() },
		Title: live.Text{English: fmt.Sprintf("Lab %d: %s", s.lab.Number, s.lab.English), Korean: fmt.Sprintf("실습 %d: %s", s.lab.Number, s.lab.Korean)},
	}
	if i := s.incident; i != nil {
		page.Title = live.Text{English: fmt.Sprintf("Incident %d: %s", i.Number, i.English), Korean: fmt.Sprintf("장애 대응 %d: %s", i.Number, i.Korean)}
	}
	go func() {
		if err := page.Serve(ctx, listener); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}()
	return w, nil
}

// pids looks for the processes themselves, so it finds one started by hand under KEEP=1 too.
func (w *watch) pids() map[int32]int {
	all, _ := processes() // the lab itself fails if there is no ps
	pids := map[int32]int{}
	for _, name := range *w.declared.Load() {
		id, _ := strconv.ParseInt(name, 10, 32) // declare has checked it
		pids[int32(id)] = 0
		for _, p := range all {
			if p.servesFrom(w.folder+"/node-"+name) && !strings.Contains(p.command, " -daemon ") && pids[int32(id)] == 0 {
				pids[int32(id)] = p.pid
			}
		}
	}
	return pids
}

// observe follows the script: its nodes become cards.
func (w *watch) observe(nodes []*node, verb string) {
	if w == nil || verb != "declare" {
		return
	}
	var ids []string
	for _, n := range nodes {
		ids = append(ids, n.id)
	}
	w.declared.Store(&ids)
}

// restage changes what the page says of the lab. Only the runner's goroutine calls it.
func (w *watch) restage(change func(*live.Stage)) {
	if w == nil {
		return // nobody is watching
	}
	stage := *w.stage.Load()
	change(&stage)
	w.stage.Store(&stage)
}

// present puts a line of the lab under the step's title.
func (w *watch) present(kind, english, korean string) {
	w.restage(func(stage *live.Stage) {
		stage.Kind, stage.Text = kind, live.Text{English: oneLine(english), Korean: oneLine(korean)}
	})
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// announce shows a request of the script on the page, before it is carried out.
func (s *session) announce(verb string, a []string) {
	switch {
	case s.watch == nil:
	case verb == "waited" || verb == "output":
		s.watch.present("", "", "")
	case len(a) < 2:
	case verb == "step":
		title := live.Text{English: a[0], Korean: a[1]}
		s.watch.restage(func(stage *live.Stage) { *stage = live.Stage{Step: s.steps + 1, Title: title} })
		s.watch.Note(title)
	case verb == "predict" || verb == "waiting":
		s.watch.present(verb, a[0], a[1])
	}
}

// conclude keeps a check on the page for the rest of its step.
func (w *watch) conclude(english, korean string, passed bool) {
	w.restage(func(stage *live.Stage) {
		result := live.Result{Text: live.Text{English: oneLine(english), Korean: oneLine(korean)}, Passed: passed}
		stage.Kind, stage.Results = "", append(slices.Clone(stage.Results), result)
		w.unseen = true
	})
}

// linger gives a room that follows with STEP=1 the time to see a result, before a new
// step or a new cluster takes it away. A command has its own pause.
func (s *session) linger(ctx context.Context, verb string) {
	switch {
	case s.watch == nil || !s.Step:
	case verb == "why":
		s.hurried = false // the race is over, and what follows only clears up
	case s.watch.unseen && (verb == "step" || verb == "declare"):
		s.pause(ctx, s.pick("The page shows the result. Press Enter to go on.", "페이지에 결과가 표시되어 있습니다. Enter를 누르면 계속합니다."))
	}
}

// hold tells the page whether the lab waits for Enter.
func (w *watch) hold(paused bool) {
	w.restage(func(stage *live.Stage) { stage.Paused, w.unseen = paused, false })
}

// signalling notes a signal just before it is sent, so that it comes ahead of its effects.
func (w *watch) signalling(signal string, namesAndPIDs []string) {
	if w == nil {
		return
	}
	for target := range slices.Chunk(namesAndPIDs, 2) {
		if slices.Contains(*w.declared.Load(), target[0]) {
			w.Note(live.Textf("The lab sends SIG%s to node %s.", "실습이 %[2]s번 노드에 SIG%[1]s 신호를 보냅니다.", signal, target[0]))
		} else {
			w.Note(live.Textf("The lab sends SIG%s to %s.", "실습이 %[2]s 프로세스에 SIG%[1]s 신호를 보냅니다.", signal, target[0]))
		}
	}
}

// holdForWatcher waits for a line of input, or for its end. A lab is over in
// seconds, and would otherwise be gone before the page is open.
func (s *session) holdForWatcher(ctx context.Context, text string) {
	s.screen.gap()
	s.screen.line(s.pick("Live view: ", "라이브 뷰: ") + s.screen.paint(bold, s.watch.url))
	s.screen.paragraph("", dim, text)
	s.watch.hold(true)
	defer s.watch.hold(false)
	read := make(chan struct{})
	go func() {
		defer close(read)
		_, _ = s.keyboard.ReadString('\n')
	}()
	select {
	case <-read:
	case <-ctx.Done():
	}
}
