package doctor

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
)

// minFreeBytes is the free disk space below which lanes are likely to fail.
const minFreeBytes = 1 << 30

func (c *checker) checkGit() Diagnosis {
	if c.gitVersion == "" {
		return diagnose("", git.ErrNotInstalled)
	}
	return diagnose(string(c.gitVersion), c.gitVersion.Check())
}

func (c *checker) checkRepository() Diagnosis {
	if c.openErr != nil {
		return diagnose("", c.openErr)
	}
	if c.runner.Git().ResolveCommit("HEAD") == "" {
		return diagnose("", runner.ErrNoCommit)
	}
	return diagnose(c.runner.Root()+", at "+c.runner.DescribeHead(), c.runner.Git().CheckIdentity())
}

// checkCommands names the setup and verify commands that a lane would use. It runs none of them.
func (c *checker) checkCommands() Diagnosis {
	if c.openErr != nil || c.configErr != nil || c.runner.Git().ResolveCommit("HEAD") == "" {
		return skip("not checked, because the repository or its config has a problem")
	}
	detected, err := gate.Detect(c.runner.Git().Git, "HEAD")
	if err != nil {
		return diagnose("", err)
	}
	settings := c.settings
	runner.ApplyDetectedCommands(&settings, detected)
	detail := "verify: " + strings.Join(settings.Verify, "; ")
	if len(settings.Setup) > 0 {
		// The first setup command may install the programs of the later commands.
		if program := gate.FindMissingProgram(settings.Setup[0]); program != "" {
			return diagnose("", fmt.Errorf("the setup command `%s` cannot run, since %q was not found; install it, or set setup in .nightlane/config.yaml", settings.Setup[0], program))
		}
		detail = "setup: " + strings.Join(settings.Setup, "; ") + "; " + detail
	}
	if len(settings.Verify) == 0 {
		return skip("there is no verify command, so commits would be unverified; give one with --verify, or as verify in .nightlane/config.yaml")
	}
	return diagnose(detail, runner.CheckVerifyPrograms(settings))
}

func (c *checker) checkDiskSpace() Diagnosis {
	dirs := []string{c.dir}
	if c.openErr == nil {
		dirs = []string{c.runner.Git().CommonDir, c.runner.LocalHost().WorktreesDir(c.settings)}
	}
	minFree := ^uint64(0)
	for _, dir := range dirs {
		var stat unix.Statfs_t
		// A directory that does not exist yet will be on the file system of its nearest ancestor.
		for unix.Statfs(dir, &stat) != nil && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		minFree = min(minFree, stat.Bavail*uint64(stat.Bsize))
		if minFree < minFreeBytes {
			return diagnose("", fmt.Errorf("only %s is free at %s; free some space, for example with: nightlane prune", humanize.Bytes(minFree), dir))
		}
	}
	return diagnose(humanize.Bytes(minFree)+" free", nil)
}
