package privategit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// Nightlane's own git writes the shared store, so it is not confined. A filter can execute a file of the worktree,
// so git is configured to start each filter through Nightlane, which confines it. An unused filter costs nothing.

// FilterSubcommand is the internal subcommand that runs a filter in the sandbox. See [ParseFilterArgs].
const FilterSubcommand = "__filter"

// confinementFile is the file in the state directory that contains a [Confinement].
const confinementFile = "sandbox.json"

var (
	filterKeyPattern = text.LazyRegexp(`(?s)\Afilter\..+\.(?:clean|smudge|process)\z`)
	// lfsCommandPattern matches the commands that git lfs install configures. They must write the shared LFS store.
	// Git LFS ignores the settings in the worktree's .lfsconfig that name a program.
	lfsCommandPattern = text.LazyRegexp(`\Agit[- ]lfs (?:clean|smudge|filter-process)(?: --skip)?(?: --)?(?: %f)?\z`)
)

// Confinement describes the sandbox of the filters in one worktree.
type Confinement struct {
	Layout   sandbox.Layout `json:"layout"`
	Settings config.Sandbox `json:"settings"`
}

// Save makes [ConfineFilters] apply c in every process. If c.Settings disable the sandbox, filters run unconfined.
func (c Confinement) Save() error {
	if c.Layout.PrivateGitDir() == "" {
		return nil
	}
	path := getStatePath(c.Layout.GitDir, confinementFile)
	if !c.Settings.Enabled {
		return os.RemoveAll(path)
	}
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return store.WriteCacheJSON(path, c)
}

// IsConfined reports whether a [Confinement] is saved for the worktree of gitDir.
func IsConfined(gitDir string) bool { return exists(getStatePath(gitDir, confinementFile)) }

// ConfineFilters returns a copy of g that runs filters in the sandbox that is saved for the worktree of gitDir, if any.
// If the filters cannot be determined, every command of the result fails.
func ConfineFilters(g git.Git, gitDir string) git.Git {
	if !IsConfined(gitDir) {
		return g
	}
	confined, err := confineFilters(g, gitDir)
	if err != nil {
		return g.WithError(fmt.Errorf("confine the git filters of %s: %w", g.Dir, err))
	}
	return confined
}

func confineFilters(g git.Git, gitDir string) (git.Git, error) {
	confinement, err := store.ReadJSON[Confinement](getStatePath(gitDir, confinementFile))
	if err != nil {
		return g, err
	}
	settings, err := loadConfig(New(confinement.Layout, g.Env).git, confinement.Layout)
	if err != nil || len(settings.Filters) == 0 {
		return g, err
	}
	executable, err := os.Executable()
	if err != nil {
		return g, err
	}
	for _, filter := range settings.Filters {
		g = g.WithConfig(filter.Key, wrapFilter(filter, executable, gitDir))
	}
	return g.WithEnv("PATH=" + removeWorktreeDirs(os.Getenv("PATH"), confinement.Layout.Worktree)), nil
}

// wrapFilter returns the command with which git runs filter through executable, for the worktree of gitDir.
func wrapFilter(filter setting, executable, gitDir string) string {
	if filter.Value == "" || lfsCommandPattern().MatchString(filter.Value) {
		return filter.Value
	}
	command := strings.Join([]string{quoteShellWord(executable), FilterSubcommand, quoteShellWord(gitDir), quoteShellWord(filter.Value)}, " ")
	if strings.HasSuffix(filter.Key, ".process") {
		return command
	}
	// Git expands the placeholders in a clean or smudge command.
	return strings.ReplaceAll(command, "%", "%%") + " %f"
}

// ParseFilterArgs returns the sandbox and the shell command for the arguments of [FilterSubcommand]:
// the worktree's git directory, the configured command and, except for a process filter, the path of the file.
func ParseFilterArgs(args []string) (confinement Confinement, command string, err error) {
	if len(args) < 2 {
		return confinement, "", fmt.Errorf("%s has %d arguments, expected a git directory and a command", FilterSubcommand, len(args))
	}
	command = args[1]
	if len(args) > 2 {
		command = strings.NewReplacer("%%", "%", "%f", quoteShellWord(args[2])).Replace(command)
	}
	confinement, err = store.ReadJSON[Confinement](getStatePath(args[0], confinementFile))
	return confinement, command, err
}

// removeWorktreeDirs returns searchPath without the directories through which a program in worktree could be found.
func removeWorktreeDirs(searchPath, worktree string) string {
	dirs := slices.DeleteFunc(filepath.SplitList(searchPath), func(dir string) bool {
		return !filepath.IsAbs(dir) || paths.Contains(worktree, dir)
	})
	return strings.Join(dirs, string(filepath.ListSeparator))
}

func quoteShellWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
