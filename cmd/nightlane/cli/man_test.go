package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var manPagesDir = flag.String("man-pages", "", "write the man pages of a release to `DIRECTORY`")

func formatManName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// formatManPage returns the page of cmd as Markdown. Cobra's own generator lists no commands, and shows a flag as --file="".
func formatManPage(cmd *cobra.Command) string {
	escape := func(s string) string { return regexp.MustCompile("[*_<>`\\[\\]\\\\]").ReplaceAllString(s, `\$0`) }
	var page strings.Builder
	fmt.Fprintf(&page, "%s 1 \"\" Nightlane \"Nightlane Manual\"\n===\n\n", strings.ToUpper(formatManName(cmd)))
	fmt.Fprintf(&page, "# NAME\n\n%s - %s\n\n# SYNOPSIS\n\n%s\n\n", formatManName(cmd), escape(cmd.Short), escape(cmd.UseLine()))
	fmt.Fprintf(&page, "# DESCRIPTION\n\n%s\n\n", escape(cmp.Or(cmd.Long, cmd.Short+".")))
	if cmd.HasAvailableSubCommands() {
		page.WriteString("# COMMANDS\n\n")
	}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			fmt.Fprintf(&page, "**%s**(1)\n: %s\n\n", formatManName(sub), escape(sub.Short))
		}
	}
	if cmd.HasAvailableFlags() {
		page.WriteString("# OPTIONS\n\n")
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		name := "**--" + f.Name + "**"
		if f.Shorthand != "" {
			name = "**-" + f.Shorthand + "**, " + name
		}
		placeholder, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal == "" {
			name += " *" + placeholder + "*"
			if f.DefValue != "" && f.DefValue != "0" && f.DefValue != "none" {
				usage += " (default " + f.DefValue + ")"
			}
		}
		fmt.Fprintf(&page, "%s\n: %s\n\n", name, escape(usage))
	})
	fmt.Fprintf(&page, "# EXAMPLES\n\n```\n%s\n```\n", cmd.Example)
	if cmd.HasParent() {
		fmt.Fprintf(&page, "\n# SEE ALSO\n\n**%s**(1)\n", formatManName(cmd.Parent()))
	}
	return page.String()
}

// The release build generates its man pages with this test, so that the binary does not link the renderer.
func TestManPages(t *testing.T) {
	dir := cmp.Or(*manPagesDir, t.TempDir())
	pages := map[string]string{}
	forEachCommand(newRootCommand(&App{}), func(cmd *cobra.Command) {
		roff := md2man.Render([]byte(formatManPage(cmd)))
		if err := os.WriteFile(filepath.Join(dir, formatManName(cmd)+".1"), roff, 0o644); err != nil {
			t.Fatal(err)
		}
		pages[formatManName(cmd)] = string(roff)
	})
	for name, expected := range map[string]string{
		"nightlane":          "\\fBnightlane-run\\fP(1)\nStart a lane",
		"nightlane-crew-run": "\\fB--max-cost\\fP \\fIUSD\\fP",
		"nightlane-run":      ".nightlane/**",
	} {
		if !strings.Contains(pages[name], expected) {
			t.Errorf("%s lacks %q:\n%s", name, expected, pages[name])
		}
	}
}
