// Package playground is a real cluster to play with: brokers on fixed ports, the
// live view of them, and what its buttons do.
package playground

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"glassbroker/internal/cli"
	"glassbroker/internal/lab"
	"glassbroker/internal/live"
	"glassbroker/internal/web"
)

// Command is `glass playground`. files holds the book.
func Command(files fs.FS) *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "playground",
		Short: "Start a cluster, and a page that shows it live",
		Long: "Start a cluster of real processes, and a page that shows it live and has buttons to break it.\n" +
			"Your own applications can connect to it too. Ctrl-C stops everything.\n" +
			"GLASS_LISTEN, GLASS_BIND and GLASS_PORTS change the defaults of --listen, --bind and --port.",
		Example: "  glass playground\n  glass playground --brokers 4 --controllers 1 --port 19092 --override replica.lag.time.max.ms=5000",
		Args:    cli.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&o.listen, "listen", cmp.Or(os.Getenv("GLASS_LISTEN"), live.DefaultAddress), "the page's `ADDRESS`, as PORT or HOST:PORT")
	flags.IntVar(&o.brokers, "brokers", 3, "how many brokers")
	flags.IntVar(&o.controllers, "controllers", 0, "how many separate controllers; without any, every broker is a voter too")
	flags.IntVar(&o.port, "port", 9092, "the first broker's `PORT`; the others follow it")
	flags.StringVar(&o.bind, "bind", cmp.Or(os.Getenv("GLASS_BIND"), "127.0.0.1"), "the `HOST` that the brokers listen on")
	flags.StringVar(&o.advertise, "advertise", "", "the `HOST` that clients are told to dial (default: that of --bind, or 127.0.0.1 for every interface)")
	flags.StringVar(&o.data, "data", "", "keep the cluster in this `FOLDER`; without it, all is deleted at exit")
	flags.StringArrayVar(&o.overrides, "override", nil, "a setting for every node, as `NAME=VALUE`; may be repeated")

	command.RunE = func(command *cobra.Command, _ []string) error {
		if ports := os.Getenv("GLASS_PORTS"); ports != "" && !flags.Changed("port") {
			first, _, _ := strings.Cut(ports, "-")
			if flags.Set("port", first) != nil {
				return fmt.Errorf("GLASS_PORTS is %q, and must be a port or a range such as 9092-9094", ports)
			}
		}
		ctx, restore := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer restore()
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // piped into head, it must live to clean up
		return run(ctx, o, files, console{command.OutOrStdout(), lab.LanguageOf(os.Getenv)})
	}
	return command
}

type console struct {
	out      io.Writer
	language lab.Language
}

func (c console) say(english, korean string, values ...any) {
	format := english
	if c.language == "ko" {
		format = korean
	}
	fmt.Fprintf(c.out, format+"\n", values...)
}

func run(ctx context.Context, o options, files fs.FS, out console) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	listener, err := web.Listen(o.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	p, err := open(o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()

	out.say("Starting %d node(s)...", "노드 %d개를 시작합니다...", len(p.cluster.Nodes()))
	if err := p.start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	out.say("\n  Live view          %s", "\n  라이브 뷰          %s", listener.URL())
	out.say("  bootstrap.servers  %s", "  bootstrap.servers  %s", o.bootstrap())
	out.say("  Metrics            %s", "  메트릭             %s", p.metricsAddresses())
	out.say("  Data and logs      %s\n", "  데이터와 로그      %s\n", p.cluster.Spec.Dir)
	if !listener.Loopback() {
		out.say("Anyone who can reach the page can press its buttons.", "페이지에 접속할 수 있는 사람은 누구나 버튼을 누를 수 있습니다.")
	}
	if o.data == "" {
		out.say("Ctrl-C stops the cluster and deletes its data. --data FOLDER keeps it.",
			"Ctrl-C를 누르면 클러스터를 종료하고 데이터를 지웁니다. 남기려면 --data FOLDER 옵션을 쓰세요.")
	} else {
		out.say("Ctrl-C stops the cluster.", "Ctrl-C를 누르면 클러스터를 종료합니다.")
	}
	page := live.Page{
		Watcher: p.watcher, Files: files, Controls: p, Language: string(out.language),
		Title: live.Text{English: "Playground", Korean: "플레이그라운드"},
	}
	web.OpenBrowser(listener.URL())
	return page.Serve(ctx, listener)
}
