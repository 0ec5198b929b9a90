package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// analyzeCommand records the writes of a known program. hereDoc is the command's here-document, if it has one.
func (a *shellAnalyzer) analyzeCommand(argv []string, hereDoc string) {
	if len(argv) == 0 {
		return
	}
	program, args := filepath.Base(argv[0]), argv[1:]
	switch program {
	case "cd", "pushd", "popd":
		target := unknownValue
		if _, operands := parseArgs(args); len(operands) == 1 && program != "popd" {
			target = operands[0]
		}
		a.dir = a.getAbsolutePath(target)
	case "env", "command", "builtin", "exec", "nohup", "nice":
		for len(args) > 0 && strings.Contains(args[0], "=") && args[0][0] != '-' {
			args = args[1:]
		}
		a.analyzeCommand(args, hereDoc)
	case "timeout":
		a.analyzeCommand(args[min(1, len(args)):], hereDoc)
	case "eval":
		a.analyzeScript(strings.Join(args, " "))
	case "sh", "bash", "zsh", "dash":
		subshell := *a
		if flags, operands := parseArgs(args, "o"); len(operands) == 0 {
			subshell.analyzeScript(hereDoc)
		} else if flags.hasAny("c") && operands[0] != unknownValue {
			subshell.analyzeScript(operands[0])
		}
	case "apply_patch":
		a.analyzePatch(strings.Join(append(args, hereDoc), "\n"))
	case "git":
		flags, _ := parseArgs(args)
		if len(args) > 0 && (args[0] == "rm" || args[0] == "mv") && !flags.hasAny("n", "dry-run", "cached") {
			a.analyzeCommand(args, "")
		}
	case "rm", "unlink":
		_, files := parseArgs(args)
		a.recordWrites(removeEntry, files...)
	case "mkdir":
		_, dirs := parseArgs(args, "m", "mode")
		for _, dir := range dirs {
			a.createdDirs = append(a.createdDirs, a.getAbsolutePath(dir))
		}
	case "tee":
		_, files := parseArgs(args)
		a.recordWrites(writeContent, files...)
	case "touch", "truncate":
		_, files := parseArgs(args, "d", "t", "r", "s", "date", "reference", "size")
		a.recordWrites(writeContent, files...)
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				a.recordWrites(writeContent, file)
			}
		}
	case "sed", "perl":
		a.analyzeInPlaceEdit(args)
	case "cp", "mv", "ln", "install":
		a.analyzeCopy(program, args)
	}
}

var patchHeaderPattern = text.LazyRegexp(`(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$`)

// analyzePatch records the files that a patch in Codex's apply_patch format changes.
func (a *shellAnalyzer) analyzePatch(patch string) {
	for _, match := range patchHeaderPattern().FindAllStringSubmatch(patch, -1) {
		kind := writeContent
		if match[1] == "Delete File" {
			kind = removeEntry
		}
		a.recordWrites(kind, strings.TrimSpace(match[2]))
	}
}

// analyzeInPlaceEdit records the files that sed -i or perl -i changes.
func (a *shellAnalyzer) analyzeInPlaceEdit(args []string) {
	flags, files := parseArgs(args, "e", "f", "M", "I", "expression", "file")
	if !flags.hasAny("i", "in-place") {
		return
	}
	if !flags.hasAny("e", "f", "expression", "file") && len(files) > 0 {
		files = files[1:] // The first operand is the script.
	}
	for _, file := range files {
		// An in-place edit creates no file, so an operand that does not exist is a script or a backup suffix.
		if _, err := os.Stat(a.getAbsolutePath(file)); err == nil {
			a.recordWrites(writeContent, file)
		}
	}
}

// analyzeCopy records the writes of cp, mv, ln or install.
func (a *shellAnalyzer) analyzeCopy(program string, args []string) {
	flags, sources := parseArgs(args, "t", "S", "m", "o", "g", "target-directory", "suffix", "mode")
	target, targetIsDir := flags.lookupValue("t", "target-directory")
	if !targetIsDir {
		if len(sources) < 2 || program == "install" && flags.hasAny("d") {
			return
		}
		target, sources = sources[len(sources)-1], sources[:len(sources)-1]
		targetIsDir = len(sources) > 1 || strings.HasSuffix(target, "/") || a.isDir(target)
	}
	if program == "mv" {
		a.recordWrites(removeEntry, sources...)
	}
	isRecursive := flags.hasAny("r", "R", "a", "recursive")
	for _, source := range sources {
		switch {
		case target == unknownValue, source == unknownValue, a.isDir(source), isRecursive && !targetIsDir:
			// The scope gate checks unknown paths and the contents of a copied directory after the iteration.
		case targetIsDir:
			a.recordWrites(writeContent, filepath.Join(target, filepath.Base(source)))
		default:
			a.recordWrites(writeContent, target)
		}
	}
}

// isDir reports whether path is a directory that exists or that the script has created.
func (a *shellAnalyzer) isDir(path string) bool {
	path = a.getAbsolutePath(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return true
	}
	return slices.ContainsFunc(a.createdDirs, func(dir string) bool { return strings.HasPrefix(dir+"/", path+"/") })
}
