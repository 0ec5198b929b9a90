package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknownValue represents a word whose value is known only at run time. No real argument can contain a NUL byte.
const unknownValue = "\x00"

// shellAnalyzer interprets a shell script without running it, and collects the files that it would write.
// A copy of a shellAnalyzer represents a subshell: it has a separate dir and shares writes.
type shellAnalyzer struct {
	// dir is the working directory, or unknownValue.
	dir    string
	writes *[]fileWrite
	// createdDirs are the absolute paths that the script has passed to mkdir.
	createdDirs []string
}

// getAbsolutePath resolves path against a.dir. It returns unknownValue if the result cannot be determined.
func (a *shellAnalyzer) getAbsolutePath(path string) string {
	switch {
	case path == "", path == unknownValue, a.dir == unknownValue && !filepath.IsAbs(path):
		return unknownValue
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(a.dir, path)
}

// recordWrites adds a write for each of files whose absolute path is known.
func (a *shellAnalyzer) recordWrites(kind writeKind, files ...string) {
	for _, file := range files {
		if path := a.getAbsolutePath(file); path != unknownValue {
			*a.writes = append(*a.writes, fileWrite{path: path, kind: kind})
		}
	}
}

// analyzeScript ignores a script that has a syntax error.
func (a *shellAnalyzer) analyzeScript(script string) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err == nil {
		a.analyzeNode(file)
	}
}

// analyzeInSubshell analyzes node without changing a.dir, and returns the working directory after node.
func (a *shellAnalyzer) analyzeInSubshell(node syntax.Node) (finalDir string) {
	subshell := *a
	subshell.analyzeNode(node)
	return subshell.dir
}

func (a *shellAnalyzer) analyzeNode(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.FuncDecl:
			return false
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			if node != root {
				a.analyzeInSubshell(node)
				return false
			}
		case *syntax.IfClause, *syntax.CaseClause, *syntax.ForClause, *syntax.WhileClause:
			if node != root {
				// A cd in a conditional or a loop may or may not run.
				if a.analyzeInSubshell(node) != a.dir {
					a.dir = unknownValue
				}
				return false
			}
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
				a.analyzeInSubshell(n.X)
				a.analyzeInSubshell(n.Y)
				return false
			}
		case *syntax.Stmt:
			if n.Background && node != root {
				a.analyzeInSubshell(node)
				return false
			}
			a.analyzeStatement(n)
		}
		return true
	})
}

func (a *shellAnalyzer) analyzeStatement(stmt *syntax.Stmt) {
	var hereDoc string
	for _, redirect := range stmt.Redirs {
		if slices.Contains([]string{">", ">>", ">|", "&>", "&>>", "<>"}, redirect.Op.String()) {
			a.recordWrites(writeContent, a.expandWords(redirect.Word)...)
		} else if redirect.Hdoc != nil {
			hereDoc = redirect.Hdoc.Lit()
		}
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		a.analyzeCommand(a.expandWords(call.Args...), hereDoc)
	}
}

// expandWords expands quotes, braces and globs. A word with any other expansion becomes unknownValue.
func (a *shellAnalyzer) expandWords(words ...*syntax.Word) (fields []string) {
	expandConfig := &expand.Config{Env: expand.ListEnviron("PWD="+a.dir, "HOME="+os.Getenv("HOME")), ReadDir2: os.ReadDir}
	for _, word := range words {
		wordFields := []string{unknownValue}
		if isStaticWord(word) {
			if expanded, err := expand.Fields(expandConfig, word); err == nil {
				wordFields = expanded
			}
		}
		fields = append(fields, wordFields...)
	}
	return fields
}

// isStaticWord reports whether word consists only of literal and quoted text.
func isStaticWord(word *syntax.Word) bool {
	static := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			static = false
		}
		return static
	})
	return static
}
