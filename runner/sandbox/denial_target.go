package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/store"
)

// pathClassifier converts a denied path to the target that the user is asked to allow.
type pathClassifier struct {
	policy    *Policy
	home      string
	protected protectedPaths
	// fixedDirs can never be allowed. The first that contains a path applies.
	fixedDirs []ledger.Denial
}

func newPathClassifier(policy *Policy, layout Layout) pathClassifier {
	home, _ := os.UserHomeDir()
	c := pathClassifier{policy: policy, home: paths.Resolve(home), protected: layout.resolveProtectedPaths()}
	addFixedDirs := func(class ledger.DenialClass, dirs ...string) {
		for _, dir := range resolveNonEmpty(dirs...) {
			c.fixedDirs = append(c.fixedDirs, ledger.Denial{Target: dir, Class: class})
		}
	}
	if layout.CommonDir != "" {
		addFixedDirs(ledger.ClassRecords, store.New(layout.CommonDir).Path(""))
	}
	addFixedDirs(ledger.ClassGit, layout.CommonDir)
	addFixedDirs(ledger.ClassRecords, layout.WorktreesDir, config.StateDir(""), filepath.Dir(config.UserFile()))
	addFixedDirs(ledger.ClassCheckout, layout.Checkout)
	return c
}

func (c pathClassifier) findFixedDir(kind ledger.DenialKind, path string) (denial ledger.Denial, found bool) {
	for _, dir := range c.fixedDirs {
		if paths.Contains(dir.Target, path) {
			dir.Kind = kind
			return dir, true
		}
	}
	return denial, false
}

// classifyRead does not widen path, because the neighbors of a credential file are other credentials.
func (c pathClassifier) classifyRead(path string) ledger.Denial {
	if denial, found := c.findFixedDir(ledger.DenialRead, path); found {
		return denial
	}
	return ledger.Denial{Kind: ledger.DenialRead, Target: path, Class: ledger.ClassCredential}
}

// classifyWrite widens path to the directory of its tool, unless that exposes more than ordinary files.
// isDirectory is set if the program tried to create path as a directory.
func (c pathClassifier) classifyWrite(path string, isDirectory bool) ledger.Denial {
	if denial, found := c.findFixedDir(ledger.DenialWrite, path); found {
		return denial
	}
	info, statErr := os.Stat(path)
	isDirectory = statErr == nil && info.IsDir() || statErr != nil && isDirectory
	denial := ledger.Denial{Kind: ledger.DenialWrite, Target: path}
	if isUnderAny(c.policy.Write, path) {
		denial.Class = ledger.ClassReadOnly
		return denial
	}
	if dir := c.selectDirectory(path, isDirectory); c.canWidenTo(dir) {
		denial.Target = dir
	}
	switch {
	case c.protected.findExposed(denial.Target) != "" || denial.Target == path && isDirectory && c.isContainer(path):
		denial.Class = ledger.ClassTooBroad
	case denial.Target == path && statErr != nil && !isDirectory && looksLikeFile(path):
		// The sandbox would create an allowed path that is missing as a directory.
		denial.Class = ledger.ClassNewFile
	case c.overlapsHidden(denial.Target):
		denial.Class = ledger.ClassCredential
	case c.isShared(denial.Target):
		denial.Class = ledger.ClassShared
	}
	return denial
}

// selectDirectory returns the directory that a program which writes path probably needs as a whole.
func (c pathClassifier) selectDirectory(path string, isDirectory bool) string {
	// A tool keeps its state in one child of a container, or in one hidden directory of the home directory.
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		parent := filepath.Dir(dir)
		if c.isContainer(parent) && parent != "/" && (parent != c.home || strings.HasPrefix(filepath.Base(dir), ".")) {
			return dir
		}
	}
	if isDirectory {
		return path
	}
	return filepath.Dir(path)
}

// isContainer reports whether the children of dir belong to unrelated programs.
func (c pathClassifier) isContainer(dir string) bool {
	relativePath, _ := filepath.Rel(c.home, dir)
	return dir == "/" || slices.Contains([]string{
		".", ".cache", ".config", ".local", ".local/share", ".local/state", "Library", "Library/Caches", "Library/Application Support",
	}, relativePath)
}

func (c pathClassifier) canWidenTo(dir string) bool {
	isTopLevel := filepath.Dir(dir) == "/" && !isSharedTempDir(dir)
	containsFixedDir := slices.ContainsFunc(c.fixedDirs, func(fixed ledger.Denial) bool { return paths.Contains(dir, fixed.Target) })
	return !isTopLevel && !containsFixedDir && !c.isContainer(dir) && c.protected.findExposed(dir) == "" && !c.overlapsHidden(dir)
}

func (c pathClassifier) overlapsHidden(path string) bool {
	return slices.ContainsFunc(c.policy.Hidden, func(hidden string) bool { return overlaps(hidden, path) })
}

// isShared reports whether programs outside the sandbox may execute or be configured by what is written under path.
func (c pathClassifier) isShared(path string) bool {
	info, err := os.Stat(path)
	isFile := err == nil && !info.IsDir()
	programDirs := resolveNonEmpty(filepath.SplitList(os.Getenv("PATH"))...)
	return isFile || isSharedTempDir(path) ||
		isUnderAny([]string{filepath.Join(c.home, ".config"), filepath.Join(c.home, "Library/LaunchAgents"), "/etc", "/usr"}, path) ||
		slices.ContainsFunc(programDirs, func(dir string) bool { return overlaps(dir, path) })
}

func isSharedTempDir(dir string) bool {
	return slices.Contains(resolveNonEmpty("/tmp", "/var/tmp"), dir)
}

func overlaps(a, b string) bool { return paths.Contains(a, b) || paths.Contains(b, a) }

// looksLikeFile reports whether the name of a missing path is conventional for a file, such as notes.txt or .npmrc.
func looksLikeFile(path string) bool {
	name := strings.TrimPrefix(filepath.Base(path), ".")
	return strings.Contains(name, ".") || strings.HasSuffix(name, "rc") || strings.HasSuffix(name, "config") || strings.HasSuffix(name, "profile")
}
