package book

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"glassbroker/internal/cli"
	"glassbroker/internal/web"
)

// Command is `glass book`. spoken gives the terminal's language, "en" or "ko".
func Command(files fs.FS, spoken func() string) *cobra.Command {
	var listen, folder string
	var noBrowser bool
	command := &cobra.Command{
		Use:     "book",
		Short:   "Read the chapters in a browser, with the source beside them",
		Example: "  glass book\n  GLASS_LANG=ko glass book --listen 8081\n  glass book --write site",
		Args:    cli.NoArgs,
	}
	command.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "where to serve the book, as PORT or `HOST:PORT`")
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "print the address, and open no browser")
	command.Flags().StringVar(&folder, "write", "", "write the book to this `FOLDER` as static files, and serve nothing")
	command.MarkFlagsMutuallyExclusive("listen", "write")
	command.RunE = func(command *cobra.Command, _ []string) error {
		reader := language(spoken())
		if command.Flags().Changed("write") {
			if folder == "" {
				return errors.New("--write takes a folder, such as site")
			}
			count, err := Write(files, folder)
			if err == nil {
				fmt.Printf(reader.Say("Wrote %d files. Begin at %s\n", "파일 %d개를 썼습니다. 첫 페이지: %s\n"), count, filepath.Join(folder, "index.html"))
			}
			return err
		}
		listener, err := web.Listen(listen)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		address := listener.URL() // where the browser's language decides
		if reader == "ko" {
			address += "ko/"
		}
		fmt.Printf(reader.Say("The book is at %s\nCtrl-C closes it.\n", "책 주소: %s\n끝내려면 Ctrl-C를 누르세요.\n"), address)
		if !noBrowser {
			web.OpenBrowser(address)
		}
		return listener.Serve(ctx, Handler(files))
	}
	return command
}
