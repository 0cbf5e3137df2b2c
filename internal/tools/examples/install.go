// Package examples builds the Java programs that labs run, from the copy of
// examples/ that the binary carries.
package examples

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

var names = []string{"poison-pill", "streams", "connect"}

// InstallCommand is glass examples-install. The files hold examples/.
func InstallCommand(files fs.FS) *cobra.Command {
	return &cobra.Command{
		Use:   "examples-install [NAME]...",
		Short: "Build the Java programs of labs 23 and 24 with Maven, unless they are built already",
		Long: "Builds the examples " + strings.Join(names, ", ") + ", or those that are named, in the user's cache folder.\n" +
			"After that, labs 23 and 24 need Java, but neither Maven nor a network. Each folder is a Maven project that you can copy.",
		Example:   "  glass examples-install\n  glass examples-install poison-pill",
		ValidArgs: names,
		RunE: func(command *cobra.Command, wanted []string) error {
			if len(wanted) == 0 {
				wanted = names
			}
			for _, name := range wanted {
				if !slices.Contains(names, name) {
					return fmt.Errorf("there is no example %q to install; choose among %s", name, strings.Join(names, ", "))
				}
			}
			if err := checkJava(command.Context()); err != nil {
				return err
			}
			for _, name := range wanted {
				folder, err := install(command.Context(), files, name, command.ErrOrStderr())
				if err != nil {
					return err
				}
				fmt.Fprintln(command.OutOrStdout(), name, "is in", folder)
			}
			return nil
		},
	}
}

const howToInstall = "'brew install openjdk@17 maven' or 'apt install default-jdk-headless maven'"

func checkJava(ctx context.Context) error {
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	// A Mac without Java still has a java command, so only running it tells.
	if err := exec.CommandContext(ctx, java, "-version").Run(); err != nil {
		return fmt.Errorf("the examples are Java programs, and %s does not run. Install Java 17 or later, and Maven: %s", java, howToInstall)
	}
	return nil
}

// AreInstalled reports whether every example is built.
func AreInstalled(files fs.FS) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, folder, err := locate(files, name)
		return err != nil || !isBuilt(folder)
	})
}

// locate names a build after its source, so an example that was edited is built again.
func locate(files fs.FS, name string) (source fs.FS, folder string, err error) {
	source, err = fs.Sub(files, "examples/"+name)
	if err != nil {
		return nil, "", err
	}
	sum, err := checksum(source)
	if err != nil {
		return nil, "", err
	}
	cache, err := os.UserCacheDir()
	return source, filepath.Join(cache, "glassbroker", "examples", name+"-"+sum), err
}

func install(ctx context.Context, files fs.FS, name string, progress io.Writer) (string, error) {
	source, folder, err := locate(files, name)
	if err != nil {
		return "", err
	}
	if isBuilt(folder) {
		return folder, nil
	}
	if _, err := exec.LookPath("mvn"); err != nil {
		return "", fmt.Errorf("building the example %s takes Maven: %s", name, howToInstall)
	}
	fmt.Fprintf(progress, "Building %s with Maven. The first time, it fetches what that needs.\n", name)
	return folder, build(ctx, source, folder, progress)
}

func checksum(source fs.FS) (string, error) {
	sum := sha256.New()
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(source, name)
		fmt.Fprintf(sum, "%q %q\n", name, text)
		return err
	})
	return fmt.Sprintf("%x", sum.Sum(nil)[:6]), err
}

func isBuilt(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "target"))
	return err == nil
}

// build works beside the final folder and renames, so that neither a Ctrl-C nor
// a second build leaves half of the jars.
func build(ctx context.Context, source fs.FS, folder string, progress io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(folder), "building-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	project := filepath.Join(partial, "project")
	if err := os.CopyFS(project, source); err != nil {
		return err
	}
	maven := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", "package")
	maven.Dir = project
	maven.Env = append(maven.Environ(), "MAVEN_OPTS=-XX:TieredStopAtLevel=1 "+os.Getenv("MAVEN_OPTS"))
	if output, err := maven.CombinedOutput(); err != nil {
		_, _ = progress.Write(output)
		return errors.New("the build failed. It needs a JDK of 17 or later and, the first time, a network")
	}
	if err := os.Rename(project, folder); err != nil && !isBuilt(folder) {
		return fmt.Errorf("%w; remove %s, and try again", err, folder)
	}
	return nil
}
