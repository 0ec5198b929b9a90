package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"
)

func forEachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	if !cmd.Hidden {
		visit(cmd)
	}
	for _, sub := range cmd.Commands() {
		forEachCommand(sub, visit)
	}
}

// parseCalls returns the arguments of each call of nightlane in a shell script.
func parseCalls(t *testing.T, script string) (calls [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatal(err)
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && call.Args[0].Lit() == "nightlane" {
			words, err := shell.Fields(script[call.Pos().Offset():call.End().Offset()], nil)
			if err != nil {
				t.Fatal(err)
			}
			calls = append(calls, words[1:])
		}
	}
	return calls
}

func TestHelp_EveryCommandHasValidExample(t *testing.T) {
	root := newRootCommand(&App{})
	forEachCommand(root, func(cmd *cobra.Command) {
		calls := parseCalls(t, cmd.Example)
		path := strings.Fields(cmd.CommandPath())[1:]
		if !slices.ContainsFunc(calls, func(args []string) bool { return slices.Equal(args[:min(len(args), len(path))], path) }) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for _, args := range calls {
			stubRoot := newRootCommand(&App{})
			forEachCommand(stubRoot, func(c *cobra.Command) { c.RunE = func(*cobra.Command, []string) error { return nil } })
			stubRoot.SetArgs(args)
			if err := stubRoot.Execute(); err != nil {
				t.Errorf("the example %q of %s is rejected: %v", args, cmd.CommandPath(), err)
			}
		}
	})
}
