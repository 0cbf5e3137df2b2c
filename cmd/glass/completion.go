package main

import "github.com/spf13/cobra"

// Cobra would add this command by itself, but hidden and with no example.
func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script that makes a shell complete glass's commands and flags",
		Long: "Print the script that makes a shell complete glass's commands and flags.\n" +
			"bash needs the bash-completion package, and zsh needs compinit to have run.",
		Example:   "  eval \"$(glass completion bash)\"\n  source <(glass completion zsh)\n  glass completion fish | source",
		ValidArgs: []string{"bash", "zsh", "fish"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			root := command.Root()
			out := command.OutOrStdout()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			default:
				return root.GenFishCompletion(out, true)
			}
		},
	}
}
