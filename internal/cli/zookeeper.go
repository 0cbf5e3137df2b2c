package cli

import (
	"fmt"
	"regexp"
	"strings"
)

// insteadOfZooKeeper rewrites a command from an older tutorial.
func insteadOfZooKeeper(commandLine []string) error {
	var words []string
	for i := 0; i < len(commandLine); i++ {
		flag, _, hasValue := strings.Cut(commandLine[i], "=")
		if flag != "--zookeeper" && flag != "-zookeeper" {
			words = append(words, ShellQuote(commandLine[i]))
			continue
		}
		words = append(words, "--bootstrap-server", "localhost:9092")
		if !hasValue {
			i++
		}
	}
	return fmt.Errorf("zookeeper is not a recognized option. Tools now ask a broker, even on a cluster that has ZooKeeper.\n"+
		"With your broker's address in place of localhost:9092, the command is:\n\n  %s", strings.Join(words, " "))
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellQuote writes a word so that a shell reads it back unchanged.
func ShellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
