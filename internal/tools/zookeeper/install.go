// Package zookeeper launches the real Apache ZooKeeper, a Java program, under
// the names of the scripts that Kafka shipped until version 4.
package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glassbroker"
)

const version = "3.9.5"

// ZooKeeper's own artifact leaves it to the user to add the others.
var artifacts = []string{
	"org.apache.zookeeper:zookeeper:" + version, "io.dropwizard.metrics:metrics-core:4.1.12.1",
	"org.xerial.snappy:snappy-java:1.1.10.5", "commons-cli:commons-cli:1.5.0", "org.slf4j:slf4j-simple:2.0.13",
}

// Installation is a ZooKeeper that can be run.
type Installation struct {
	java string
	jars string // a folder
}

// InstallCommand is glass zookeeper-install.
func InstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "zookeeper-install",
		Short: "Fetch Apache ZooKeeper with Maven, unless it is there already",
		Long: "Fetches Apache ZooKeeper " + version + " into the user's cache folder. The other zookeeper commands do so too when they must.\n" +
			"To use a ZooKeeper that is installed, set ZOOKEEPER_HOME to the folder that has its lib/.",
		Example: "  glass zookeeper-install",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			installed, err := Install(command.Context(), command.ErrOrStderr())
			if err == nil {
				fmt.Fprintln(command.OutOrStdout(), "Apache ZooKeeper is in", installed.jars)
			}
			return err
		},
	}
}

// Install finds ZooKeeper, or fetches it and says so on progress.
func Install(ctx context.Context, progress io.Writer) (Installation, error) {
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	// A Mac without Java still has a java command, so only running it tells.
	if err := exec.CommandContext(ctx, java, "-version").Run(); err != nil {
		return Installation{}, fmt.Errorf("ZooKeeper is a Java program, and %s does not run. Install Java 17 or later, and Maven to fetch ZooKeeper with: "+
			"'brew install openjdk@17 maven' or 'apt install default-jdk-headless maven'", java)
	}
	jars, err := jarsFolder()
	if err != nil {
		return Installation{}, err
	}
	if !hasZooKeeper(jars) {
		fmt.Fprintf(progress, "Fetching Apache ZooKeeper %s with Maven\n", version)
		err = fetch(ctx, jars, progress)
	}
	return Installation{java, jars}, err
}

// IsInstalled reports whether Install would have nothing to fetch.
func IsInstalled() bool {
	jars, err := jarsFolder()
	return err == nil && hasZooKeeper(jars)
}

// jarsFolder is where ZooKeeper is, or where it is to be fetched to.
func jarsFolder() (string, error) {
	if home := os.Getenv("ZOOKEEPER_HOME"); home != "" {
		for _, folder := range []string{"lib", "libexec"} { // the download's, and Homebrew's
			if jars := filepath.Join(home, folder); hasZooKeeper(jars) {
				return jars, nil
			}
		}
		return "", fmt.Errorf("ZOOKEEPER_HOME is %s, which has no lib/zookeeper-*.jar; unset it to have ZooKeeper fetched", home)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "glassbroker", "zookeeper-"+version), err
}

func hasZooKeeper(folder string) bool {
	entries, _ := os.ReadDir(folder) // a missing folder has none
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), "zookeeper") && strings.HasSuffix(entry.Name(), ".jar")
	})
}

// fetch fills a folder beside the final one and renames it, so that neither a
// Ctrl-C nor a second fetch leaves half of the jars.
func fetch(ctx context.Context, jars string, progress io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(jars), 0o755); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(jars), "fetching-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	maven := exec.CommandContext(ctx, "bash", slices.Concat([]string{"-c", glassbroker.MavenJars, "maven-jars.sh", partial}, artifacts)...)
	if output, err := maven.CombinedOutput(); err != nil {
		_, _ = progress.Write(output)
		return errors.New("could not fetch ZooKeeper; to use one that is installed, set ZOOKEEPER_HOME")
	}
	if err := os.Rename(partial, jars); err != nil && !hasZooKeeper(jars) {
		return err
	}
	return nil
}

// run returns the command for a class of ZooKeeper, with Java's options before it.
func (i Installation) run(logLevel string, arguments ...string) *exec.Cmd {
	return exec.Command(i.java, slices.Concat([]string{
		"-Xmx512M", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		// An installed ZooKeeper has its own logging set up in conf.
		"-cp", filepath.Join(i.jars, "*") + ":" + filepath.Join(i.jars, "..", "conf"),
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=" + logLevel, "-Dorg.slf4j.simpleLogger.showThreadName=false",
		"-Dorg.slf4j.simpleLogger.showShortLogName=true", "-Dorg.slf4j.simpleLogger.showDateTime=true",
		"-Dorg.slf4j.simpleLogger.dateTimeFormat=[yyyy-MM-dd HH:mm:ss,SSS]",
	}, arguments)...)
}
