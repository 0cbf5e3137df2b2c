package consumergroups

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"glassbroker/internal/cli"
)

// optionalValue is a flag such as --state, which may or may not be followed by a
// value. The parser leaves that word over, so the flag notes where it would be.
type optionalValue struct {
	text     string
	flags    *pflag.FlagSet
	position int // among the words left over, counted from 1
}

const noValue = "all"

func (o *optionalValue) define(flags *pflag.FlagSet, name, usage string) {
	o.flags = flags
	flags.VarPF(o, name, "", usage).NoOptDefVal = noValue
}

func (o *optionalValue) Set(text string) error {
	if text == noValue {
		o.position = o.flags.NArg() + 1
	} else {
		o.text = text
	}
	return nil
}

func (o *optionalValue) String() string { return o.text }
func (o *optionalValue) Type() string   { return "list" }

// takeOptionalValues gives each word that is left over to the flag before it.
func (t *tool) takeOptionalValues(command *cobra.Command, words []string) error {
	var order []string
	t.flags.SortFlags = false
	t.flags.Visit(func(flag *pflag.Flag) { order = append(order, flag.Name) })
	values := []*optionalValue{&t.states, &t.types}
	if slices.Index(order, "type") > slices.Index(order, "state") {
		slices.Reverse(values)
	}
	for i, word := range words {
		taker := slices.IndexFunc(values, func(o *optionalValue) bool { return o.position == i+1 })
		if taker < 0 {
			return cli.NoArgs(command, words[i:])
		}
		values[taker].text = word
	}
	return nil
}

// choose returns the values, each in its proper spelling.
func (o *optionalValue) choose(valid ...string) (chosen []string, ok bool) {
	for word := range strings.FieldsFuncSeq(o.text, func(r rune) bool { return r == ',' || r == ' ' }) {
		i := slices.IndexFunc(valid, func(name string) bool { return strings.EqualFold(name, word) })
		if i < 0 {
			return nil, false
		}
		chosen = append(chosen, valid[i])
	}
	return chosen, true
}
