// Package cli is what the command-line tools share: running a command as
// Kafka's scripts run, reaching a cluster, and the Java client's property names.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"glassbroker/broker/config"
)

// ExitCode is the error of a command that has already said what went wrong.
type ExitCode int

func (code ExitCode) Error() string { return fmt.Sprintf("exit status %d", int(code)) }

// Run runs a command line and returns the exit code. Like Kafka's tools, it
// answers every failure, bad usage included, with 1.
func Run(root *cobra.Command, args []string) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(explainFlagError)
	if command, _, err := root.Find(args); err == nil && !command.DisableFlagParsing {
		args = doubleDashes(command, args)
		readNumbersAsDecimal(command)
	}
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args

	ctx, abort := abortable()
	defer abort(nil)
	err := root.ExecuteContext(ctx)
	if rejected := context.Cause(ctx); rejected != nil {
		err = rejected
	}
	if err == nil {
		return 0
	}
	if code, said := errors.AsType[ExitCode](err); said {
		return int(code)
	}
	fmt.Fprintln(root.ErrOrStderr(), err)
	return 1
}

// doubleDashes turns -daemon into --daemon: Kafka's parser takes either, and
// ours would read six one-letter flags.
func doubleDashes(command *cobra.Command, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := command.Flag(name)
		if flag == nil || !strings.HasPrefix(args[i], "-") {
			continue
		}
		args[i] = "--" + strings.TrimLeft(args[i], "-")
		if flag.NoOptDefVal == "" && !hasValue {
			i++ // the next word is this flag's value, whatever it looks like
		}
	}
	return args
}

// decimal is a flag's number that may have zeros in front. Go would read 010 as eight.
type decimal struct{ pflag.Value }

func (d decimal) Set(text string) error {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return errors.New("that is not a whole number")
	}
	return d.Value.Set(strconv.FormatInt(number, 10))
}

func readNumbersAsDecimal(command *cobra.Command) {
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if slices.Contains([]string{"int", "int16", "int32", "int64"}, flag.Value.Type()) {
				flag.Value = decimal{flag.Value}
			}
		})
	}
}

func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			name = letters
		}
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		err = fmt.Errorf("%s is not a recognized option.%s", name, DidYouMean("--"+name, names))
	}
	return fmt.Errorf("%w\n`%s --help` lists the options", err, command.CommandPath())
}

// DidYouMean is a sentence, after a space, that names the candidate nearest to
// a misspelt word. It is empty when none is near.
func DidYouMean(word string, candidates []string) string {
	if nearest := config.Nearest(word, candidates); nearest != "" && nearest != word {
		return fmt.Sprintf(" Did you mean %s?", nearest)
	}
	return ""
}

// NoArgs refuses words that belong to no flag. The usual cause is a command
// copied from a blog that typeset "--" as a dash.
func NoArgs(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if name := strings.TrimLeft(args[0], "–—−"); name != args[0] {
		return fmt.Errorf("%q starts with a typographic dash: type --%s with two hyphens", args[0], strings.TrimLeft(name, "-"))
	}
	return fmt.Errorf("%q belongs to no option: put quotes round a value that has a space in it", args[0])
}

// Missing is Kafka's complaint about a flag that must be given.
func Missing(flag string) error {
	return fmt.Errorf(`Missing required argument "[%s]"`, flag)
}
