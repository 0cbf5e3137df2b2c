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
	w.Nodes = w.pids
	page := live.Page{
		Watcher: &w.Watcher, Files: s.Files, Language: string(s.Language),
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

// observe follows the script: its nodes become cards, and its steps notes on the timeline.
func (w *watch) observe(nodes []*node, verb string, a []string) {
	switch {
	case w == nil: // nobody is watching
	case verb == "step":
		w.Note(live.Text{English: a[0], Korean: a[1]})
	case verb == "declare":
		var ids []string
		for _, n := range nodes {
			ids = append(ids, n.id)
		}
		w.declared.Store(&ids)
	}
}

// signalling notes a signal before it is sent, so that it comes ahead of its effects.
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
