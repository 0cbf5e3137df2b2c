package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"
)

// besideCeiling shows how much of what the machine can do a real client and
// this broker reach together.
func besideCeiling(ctx context.Context, b *bench) error {
	b.stop()
	if err := b.ours.start(ctx, 1); err != nil {
		return err
	}
	broker := func() (figures, error) {
		result, err := bulk.run(ctx, b.ours, neverSync)
		if err != nil {
			return nil, err
		}
		return figures{result[0] * float64(bulk.size) / 1e6}, nil
	}
	ceiling := func() (figures, error) {
		return socketToFile(filepath.Join(b.ours.spec.Dir, "ceiling"), scaled(bulk.records*bulk.size>>20))
	}
	return b.compare(side{b.ours.name, broker}, side{"Loopback TCP into a file", ceiling}, []row{{"Produce, 1 KiB records", "MB/s", nil}})
}

// socketToFile is a broker with no protocol, no checksum and no client to speak of.
func socketToFile(path string, mebibytes int) (figures, error) {
	if err := wakeMemory(filepath.Dir(path), mebibytes<<20); err != nil {
		return nil, err
	}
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
	file, err := os.Create(path)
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
	return figures{float64(size) / 1e6 / took.Seconds()}, errors.Join(err, os.Remove(path))
}
