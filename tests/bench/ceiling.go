package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// besideCeiling shows how much of what the machine can do a real client and
// this broker reach together. The ceiling moves as many MiB, by way of a folder.
func besideCeiling(sync durability, name string, ceiling func(folder string, mebibytes int) (figures, error), r row,
) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		if err := b.keepUp(ctx, oneNode, b.ours); err != nil {
			return err
		}
		broker := func() (figures, error) {
			result, err := bulk.run(ctx, b.ours, sync)
			if err != nil {
				return nil, err
			}
			return figures{result[0] * float64(bulk.size) / 1e6}, nil
		}
		machine := func() (figures, error) {
			folder, mebibytes := filepath.Join(b.ours.spec.Dir, "ceiling"), scaled(bulk.records*bulk.size>>20)
			if err := errors.Join(os.Mkdir(folder, 0o755), wakeMemory(folder, mebibytes<<20)); err != nil {
				return nil, err
			}
			defer syscall.Sync() //nolint:errcheck,nolintlint // it has a result on macOS only
			result, err := ceiling(folder, mebibytes)
			return result, errors.Join(err, os.RemoveAll(folder))
		}
		return b.compare(side{b.ours.name, broker}, side{name, machine}, []row{r})
	}
}

// syncedWrites is the disk alone, with no network: a writer for each partition
// appends a batch's worth to a file, syncs it, and goes on.
func syncedWrites(folder string, mebibytes int) (figures, error) {
	block, each := randomBytes(1<<20), max(1, mebibytes/topicPartitions)
	began := time.Now()
	err := together(topicPartitions, func(i int) error {
		file, err := os.Create(filepath.Join(folder, fmt.Sprint(i)))
		if err != nil {
			return err
		}
		for written := 0; written < each && err == nil; written++ {
			_, err = file.Write(block)
			err = errors.Join(err, file.Sync())
		}
		return errors.Join(err, file.Close())
	})
	return figures{float64(topicPartitions*each*len(block)) / 1e6 / time.Since(began).Seconds()}, err
}

// socketToFile is a broker with no protocol, no checksum and no client to speak of.
func socketToFile(folder string, mebibytes int) (figures, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	sender, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return nil, err
	}
	defer sender.Close()
	receiver, err := listener.Accept()
	if err != nil {
		return nil, err
	}
	defer receiver.Close()
	file, err := os.Create(filepath.Join(folder, "received"))
	if err != nil {
		return nil, err
	}
	defer file.Close()

	began := time.Now()
	go func() {
		defer sender.Close()
		block := randomBytes(1 << 20)
		for range mebibytes {
			if _, err := sender.Write(block); err != nil {
				return // the count below comes out short
			}
		}
	}()
	// The wrappers leave io only read and write, which is what a broker must use.
	size, err := io.CopyBuffer(struct{ io.Writer }{file}, struct{ io.Reader }{receiver}, make([]byte, 1<<20))
	took := time.Since(began)
	if err == nil && size != int64(mebibytes)<<20 {
		err = fmt.Errorf("only %d bytes of %d MiB arrived", size, mebibytes)
	}
	return figures{float64(size) / 1e6 / took.Seconds()}, err
}
