package executor

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/store"
)

const (
	// scannedSegmentBytes is how much of the start and of the end of a program's stored output is searched for denials.
	scannedSegmentBytes = 2 << 20
	// maxParsedLines is the number of transcript lines that are parsed for denials after one call.
	maxParsedLines = 200
)

// findCommandDenials returns what policy denied to a command that has exited, and whose output is in the file logPath.
func (e Environment) findCommandDenials(policy *sandbox.Policy, logPath string, failed bool) []ledger.Denial {
	if policy == nil {
		return nil
	}
	output, _ := os.ReadFile(logPath)
	return normalizeDenials(slices.Concat(e.Sandbox.TakeHostDenials(), e.findOutputDenials(policy, string(output), failed)))
}

// findAgentDenials returns what the sandbox or the CLI denied during call, which has ended with outcome.
func (e Environment) findAgentDenials(call *agentCall, outcome agent.Outcome) []ledger.Denial {
	denials := slices.Clone(outcome.DeniedTools)
	if policy := call.spec.Sandbox; policy != nil {
		denials = append(denials, e.Sandbox.TakeHostDenials()...)
		for _, result := range readToolResults(call.request, slices.Concat(sandbox.ListAccessErrorKeywords(), e.Withheld)) {
			denials = append(denials, e.findOutputDenials(policy, result.Detail, result.Failed)...)
		}
		if outcome.Failure != "" {
			stderr := store.ReadExcerpt(call.request.filePath(store.StderrSuffix), stderrExcerptBytes)
			denials = append(denials, e.findOutputDenials(policy, stderr, true)...)
		}
	}
	// A read-only role is meant to have no other tool and no writable path.
	return normalizeDenials(slices.DeleteFunc(denials, func(denial ledger.Denial) bool {
		return call.request.ReadOnly && (denial.Kind == ledger.DenialTool || denial.Kind == ledger.DenialWrite)
	}))
}

// findOutputDenials returns the denied paths that output names. If the program failed, it adds the withheld variables that output names.
func (e Environment) findOutputDenials(policy *sandbox.Policy, output string, failed bool) []ledger.Denial {
	denials := policy.FindPathDenials(e.layout, output)
	for _, name := range e.Withheld {
		if failed && containsIdentifier(output, name) {
			denials = append(denials, ledger.Denial{Kind: ledger.DenialVariable, Target: name, Class: ledger.ClassCredential})
		}
	}
	return denials
}

// containsIdentifier reports whether output contains name other than as part of a longer identifier.
func containsIdentifier(output, name string) bool {
	isSeparator := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}
	return strings.Contains(output, name) && slices.Contains(strings.FieldsFunc(output, isSeparator), name)
}

// readToolResults returns the results of commands and of failed tools in the transcript of request that contain one of keywords.
// It omits other results, because the content of a file that the agent read is not an error.
func readToolResults(request Request, keywords []string) (results []agent.Event) {
	adapter, err := request.Adapter()
	if err != nil {
		return nil
	}
	file, err := os.Open(request.filePath(store.TranscriptSuffix))
	if err != nil {
		return nil
	}
	defer file.Close()
	parser := adapter.NewParser()
	parsedCount := 0
	lines := bufio.NewScanner(newHeadAndTailReader(file))
	lines.Buffer(nil, 2*scannedSegmentBytes+1)
	for lines.Scan() {
		line := lines.Bytes()
		if !slices.ContainsFunc(keywords, func(keyword string) bool { return bytes.Contains(line, []byte(keyword)) }) {
			// The parser needs the tool call in order to know that its result is that of a command.
			parser.Track(line)
			continue
		}
		events, _ := parser.Parse(line)
		for _, event := range events {
			if event.Kind == agent.KindToolResult && (event.Failed || event.Exited || event.Tool == "Bash") {
				results = append(results, event)
			}
		}
		parsedCount++
		if parsedCount == maxParsedLines {
			break
		}
	}
	return results
}

// newHeadAndTailReader returns a reader of file that omits all but [scannedSegmentBytes] at each end.
func newHeadAndTailReader(file *os.File) io.Reader {
	size, _ := file.Seek(0, io.SeekEnd)
	tailOffset := max(size-scannedSegmentBytes, scannedSegmentBytes)
	return io.MultiReader(io.NewSectionReader(file, 0, scannedSegmentBytes), io.NewSectionReader(file, tailOffset, scannedSegmentBytes))
}

// normalizeDenials removes duplicates, invalid targets and targets that contain a secret.
func normalizeDenials(denials []ledger.Denial) []ledger.Denial {
	return ledger.DeduplicateDenials(slices.DeleteFunc(denials, func(denial ledger.Denial) bool {
		return !denial.HasValidTarget() || secrets.Redact(denial.Target) != denial.Target
	}))
}

// DescribeSandbox returns the layers of opened, and the variables that it withholds from commands.
func DescribeSandbox(opened *sandbox.Sandbox) ledger.SandboxInfo {
	withheld := NewEnvironment(EnvironmentOptions{Sandbox: opened}).Withheld
	return ledger.SandboxInfo{Layers: opened.Layers().ListNames(), Withheld: slices.Sorted(slices.Values(withheld))}
}
