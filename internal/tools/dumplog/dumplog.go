// Package dumplog is kafka-dump-log.sh: it prints the files of a partition's
// folder, and needs no running broker.
package dumplog

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"glassbroker/broker/datadir"
	"glassbroker/broker/logs"
	"glassbroker/internal/cli"
)

type dump struct {
	files                                                    string
	deep, printData, offsets, skipMetadata, verifyOnly, sane bool
	transactions, clusterMetadata                            bool
	maxBytes                                                 int64

	out *bufio.Writer
	// complaints go to standard error at the end, as Kafka's do.
	complaints []string
}

// Command returns the tool.
func Command() *cobra.Command {
	var d dump
	command := &cobra.Command{
		Use:   "dump-log",
		Short: "Print a segment's batches and records, its indexes or a producer snapshot",
		Example: "  glass dump-log --files data/orders-0/00000000000000000000.log --print-data-log\n" +
			"  glass dump-log --files data/__consumer_offsets-12/00000000000000000000.log --offsets-decoder",
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && d.files != "" && filepath.Ext(args[0]) != "" {
				return fmt.Errorf("--files takes one list with commas and no spaces, which a * does not give. Try: --files %s",
					cli.ShellQuote(strings.Trim(d.files, ",")+","+strings.Join(args, ",")))
			}
			return cli.NoArgs(command, args)
		},
		RunE: func(command *cobra.Command, _ []string) error { return d.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&d.files, "files", "", "the .log, .index, .timeindex, .txnindex and .snapshot files, with commas between them (required)")
	flags.BoolVar(&d.deep, "deep-iteration", false, "print a line for each record too")
	flags.BoolVar(&d.printData, "print-data-log", false, "print each record's key and value")
	flags.BoolVar(&d.offsets, "offsets-decoder", false, "decode keys and values as records of __consumer_offsets")
	flags.BoolVar(&d.transactions, "transaction-log-decoder", false, "decode keys and values as records of __transaction_state")
	flags.BoolVar(&d.skipMetadata, "skip-record-metadata", false, "leave out each record's offset, timestamp and sizes")
	flags.BoolVar(&d.verifyOnly, "verify-index-only", false, "check an index against its log without printing it")
	flags.BoolVar(&d.sane, "index-sanity-check", false, "only check that an index is in order, as the broker does when it starts")
	flags.Int64Var(&d.maxBytes, "max-bytes", math.MaxInt32, "read no more than this of each .log file")
	flags.BoolVar(&d.clusterMetadata, "cluster-metadata-decoder", false, "say which command prints this broker's metadata log")
	return command
}

func (d *dump) run(command *cobra.Command) (err error) {
	if d.clusterMetadata || strings.Contains(d.files, datadir.MetadataFolder) {
		return errors.New("this broker's metadata log is not in Kafka's format. Print it with: glass metadata-log DATA_FOLDER")
	}
	if d.files == "" {
		return cli.Missing("files")
	}
	d.printData = d.printData || d.offsets || d.transactions
	d.out = bufio.NewWriter(command.OutOrStdout())
	for path := range strings.SplitSeq(d.files, ",") {
		if path = strings.TrimSpace(path); path != "" && err == nil {
			err = d.file(filepath.Clean(path))
		}
	}
	err = cmp.Or(err, d.out.Flush())
	for _, complaint := range d.complaints {
		fmt.Fprintln(command.ErrOrStderr(), complaint)
	}
	return err
}

func (d *dump) file(path string) error {
	d.printf("Dumping %s\n", path)
	suffix := filepath.Ext(path)
	read := map[string]func(path string, base int64) error{
		logs.LogSuffix: d.segment, logs.IndexSuffix: d.offsetIndex, logs.TimeIndexSuffix: d.timeIndex, logs.SnapshotSuffix: d.snapshot,
		logs.TransactionIndexSuffix: d.transactionIndex,
	}[suffix]
	if read == nil {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder. Name a file in it, such as %s", path, filepath.Join(path, "00000000000000000000.log"))
		}
		d.complaints = append(d.complaints, "Ignoring unknown file "+path)
		return nil
	}
	digits, _, _ := strings.Cut(filepath.Base(path), ".")
	base, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return fmt.Errorf("%s is not named after an offset, as the files in a partition's folder are. (server.log is plain text.)", path)
	}
	return read(path, base)
}

func (d *dump) snapshot(path string, _ int64) error {
	batches, err := logs.ReadSnapshot(path)
	for _, b := range batches {
		transaction := "OptionalLong.empty"
		if b.TransactionFirstOffset >= 0 {
			transaction = fmt.Sprintf("OptionalLong[%d]", b.TransactionFirstOffset)
		}
		d.printf("producerId: %d producerEpoch: %d coordinatorEpoch: %d currentTxnFirstOffset: %s lastTimestamp: %d",
			b.ProducerID, b.Epoch, b.CoordinatorEpoch, transaction, b.Timestamp)
		if b.LastOffset >= 0 {
			d.printf(" firstSequence: %d lastSequence: %d lastOffset: %d offsetDelta: %d timestamp: %d",
				(b.LastSequence-b.OffsetDelta)&math.MaxInt32, b.LastSequence, b.LastOffset, b.OffsetDelta, b.Timestamp)
		}
		d.printf("\n")
	}
	return err
}

func (d *dump) printf(format string, arguments ...any) { fmt.Fprintf(d.out, format, arguments...) }

// complain notes the problems of one file under a heading, if there are any.
func (d *dump) complain(heading, path string, problems []string) {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if len(problems) > 0 {
		d.complaints = append(append(d.complaints, heading+path), problems...)
	}
}

func openSegment(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}
