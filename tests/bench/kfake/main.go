// Kfake runs franz-go's kfake as a process of its own, for the bench to measure.
// It takes the command line of "glass server-start", and from the file only where
// to listen and where to keep records. It writes them to files and does not sync.
package main

import (
	"log"
	"net"
	"os"
	"strings"

	"github.com/magiconair/properties"
	"github.com/twmb/franz-go/pkg/kfake"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: kfake server-start server.properties")
	}
	settings := properties.MustLoadFile(os.Args[2], properties.ISO_8859_1)
	first, _, _ := strings.Cut(settings.MustGetString("listeners"), ",")
	address := strings.TrimPrefix(first, "PLAINTEXT://")
	listen := func(network, _ string) (net.Listener, error) { return net.Listen(network, address) }
	_, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.ListenFn(listen), kfake.DataDir(settings.MustGetString("log.dirs")))
	if err != nil {
		log.Fatal(err)
	}
	select {} // until the bench kills it
}
