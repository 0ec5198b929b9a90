package cli

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
)

// unlimitedArgs is the maxCount of [requireArgs] for a command that takes any number of arguments.
const unlimitedArgs = math.MaxInt

// listPlaceholders returns the arguments in the usage line of cmd, such as "LANE" and "TEXT".
func listPlaceholders(cmd *cobra.Command) []string { return strings.Fields(cmd.Use)[1:] }

// requireArgs returns a validator of the argument count, whose errors include an example or the usage line.
func requireArgs(minCount, maxCount int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < minCount:
			return newMissingArgumentError(cmd, listPlaceholders(cmd)[len(args)])
		case len(args) <= maxCount:
			return nil
		case maxCount > 0 && slices.Contains([]string{"[GOAL]", "TEXT", "CHOICE"}, listPlaceholders(cmd)[maxCount-1]):
			return runner.UsageErrorf("too many arguments; put quotes around text with spaces. Usage: %s", cmd.UseLine())
		}
		return runner.UsageErrorf("unexpected argument %q. Usage: %s", args[maxCount], cmd.UseLine())
	}
}

func newMissingArgumentError(cmd *cobra.Command, placeholder string) error {
	example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
	name := strings.TrimSuffix(placeholder, "...")
	if name == "LANE" {
		return runner.UsageErrorf("LANE is missing; find its number with nightlane status. Example: %s", example)
	}
	return runner.UsageErrorf("%s is missing. Example: %s", name, example)
}

// rejectUnknownCommand validates the arguments of a command that has subcommands.
// Cobra passes arguments to such a command only if the first one matches no subcommand.
func rejectUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	name := args[0]
	if !cmd.HasParent() && strings.Contains(name, " ") {
		return runner.UsageErrorf("unknown command %.80q; to use the text as a goal, put it after: nightlane run", name)
	}
	cmd.SuggestionsMinimumDistance = min(2, len(name)/2)
	remedy := "list the commands with: " + cmd.CommandPath() + " --help"
	if name == "version" {
		remedy = "did you mean --version?"
	} else if suggestions := cmd.SuggestionsFor(name); len(suggestions) > 0 {
		remedy = "did you mean " + strings.Join(slices.Compact(suggestions), " or ") + "?"
	}
	return runner.UsageErrorf("unknown command %q; %s", name, remedy)
}

// explainFlagError converts an error of the flag parser into a usage error with a remedy.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return explainInvalidValue(invalid)
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if unknown.GetSpecifiedShortnames() != "" {
			return runner.UsageErrorf("%w; put -- before text that starts with a dash, or see: %s --help", err, cmd.CommandPath())
		}
		if name, found := findSimilarFlag(cmd, unknown.GetSpecifiedName()); found {
			return runner.UsageErrorf("%w; did you mean --%s?", err, name)
		}
	}
	return runner.UsageErrorf("%w; see: %s --help", err, cmd.CommandPath())
}

func explainInvalidValue(err *pflag.InvalidValueError) error {
	remedy := err.Unwrap().Error()
	if _, ok := errors.AsType[*strconv.NumError](err); ok {
		remedyByType := map[string]string{"bool": "pass the flag without a value", "int": "expected an integer", "float64": "expected a number"}
		remedy = remedyByType[err.GetFlag().Value.Type()]
	}
	return runner.UsageErrorf("--%s cannot be %q: %s", err.GetFlag().Name, err.GetValue(), remedy)
}

// findSimilarFlag returns the flag of cmd that unknownName most likely abbreviates or misspells.
func findSimilarFlag(cmd *cobra.Command, unknownName string) (name string, found bool) {
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	name = config.ClosestName(unknownName, names)
	return name, strings.Contains(name, unknownName) || levenshtein.ComputeDistance(unknownName, name) <= len(unknownName)/2
}
