package lab

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const folderPrefix = "glass-lab-"

// workspace is a lab's temporary folder. The reader sees node-N/ in it, and
// .lab/ has the scripts and the links that make up PATH.
type workspace struct {
	folder      string
	environment []string
}

func newWorkspace(o Options) (workspace, error) {
	kafka, kafka3 := kafkaHome("KAFKA_HOME", ".kafka"), kafkaHome("KAFKA3_HOME", ".kafka3")
	if kafka == "" && (o.Broker == "kafka" || o.Tools == "kafka") {
		return workspace{}, errors.New(o.Language.pick(
			"found no Apache Kafka: run make kafka in a checkout, or set KAFKA_HOME to a folder that has bin/kafka-topics.sh",
			"Apache Kafka를 찾지 못했습니다. 저장소에서 make kafka 명령을 실행하거나, bin/kafka-topics.sh 파일이 있는 폴더를 KAFKA_HOME에 지정하세요"))
	}
	folder, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return workspace{}, err
	}
	// Daemons are known by this path, so it must have one spelling only.
	absolute, _ := filepath.Abs(folder)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		folder = resolved
	}
	source, links := filepath.Join(folder, ".lab/labs"), filepath.Join(folder, ".lab/bin")
	if err := errors.Join(extract(o.Files, source), link(o, links)); err != nil {
		return workspace{}, errors.Join(err, os.RemoveAll(folder))
	}

	path := []string{filepath.Join(source, "bin"), links}
	if o.Tools == "kafka" {
		path = append(path, filepath.Join(kafka, "bin"))
	}
	started, _ := os.Getwd()
	// The reader's own KAFKA_* variables would become settings of the lab's brokers.
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "KAFKA_") || slices.Contains([]string{"LOG_DIR", "CLUSTER_ID", "JMX_PORT", "BASH_ENV", "CDPATH"}, name)
	})
	return workspace{folder, append(environment,
		"PATH="+strings.Join(append(path, os.Getenv("PATH")), ":"),
		"BROKER="+o.Broker, "TOOLS="+o.Tools, "GLASS_LANG="+string(o.Language),
		"LAB_DIR="+folder, "LAB_SOURCE="+source, "LAB_STARTED_IN="+started,
		"LAB_KAFKA="+kafka, "LAB_KAFKA3="+kafka3, "LAB_CLUSTER_ID="+rand.Text()[:21]+"A",
	)}, nil
}

// kafkaHome is "" if neither the variable nor the checkout's folder has a Kafka.
func kafkaHome(variable, inCheckout string) string {
	home, _ := filepath.Abs(cmp.Or(os.Getenv(variable), inCheckout))
	if _, err := os.Stat(filepath.Join(home, "bin/kafka-topics.sh")); err != nil {
		return ""
	}
	return home
}

func extract(files fs.FS, to string) error {
	labs, err := fs.Sub(files, "labs")
	if err != nil {
		return err
	}
	err = os.CopyFS(to, labs)
	// An embedded file has lost its mode.
	scripts, _ := fs.Glob(labs, "bin/*")
	for _, script := range scripts {
		err = errors.Join(err, os.Chmod(filepath.Join(to, script), 0o755))
	}
	return err
}

// link gives glass the names that it answers to in this run.
func link(o Options, folder string) error {
	names := []string{"glass"}
	if o.Broker == "glass" {
		names = append(names, "jstack")
	}
	if o.Tools == "glass" {
		for _, command := range o.Commands {
			names = append(names, "kafka-"+command+".sh")
		}
	}
	err := os.MkdirAll(folder, 0o755)
	for _, name := range names {
		err = errors.Join(err, os.Symlink(o.Glass, filepath.Join(folder, name)))
	}
	return err
}
