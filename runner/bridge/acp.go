package bridge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/nightlane/nightlane/runner/ledger"
)

// acpAuthRequiredCode is the JSON-RPC error code with which an agent requests authentication.
const acpAuthRequiredCode = -32000

// acpClient is an Agent Client Protocol client. It advertises no file system or
// terminal capability, so the agent uses its built-in tools.
type acpClient struct {
	Options
	out *lineWriter
	// agentName is the name from the agent's initialize response, in lower case.
	agentName string

	// mu guards toolCalls and usage.
	mu        sync.Mutex
	toolCalls map[string]*acpToolCall
	usage     ledger.Usage
}

// runACP starts cmd and runs one prompt turn over its stdin and stdout.
func runACP(ctx context.Context, options Options, cmd *exec.Cmd, brief string, out *lineWriter) error {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	defer func() { _ = stdin.Close() }()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c := &acpClient{Options: options, out: out, toolCalls: map[string]*acpToolCall{}}
	conn := acp.NewConnection(c.handleRequest, stdin, stdout)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	session, err := c.createSession(ctx, conn)
	if err != nil {
		return c.reportError(ctx, err, ledger.FailureConfig)
	}
	out.writeLine(Line{Type: LineStarted, Text: c.agentName})
	if err := c.sendPrompt(ctx, conn, session, brief); err != nil {
		return c.reportError(ctx, err, "")
	}
	return nil
}

// reportError writes err as a [LineFailed] with defaultFailure, which may be empty.
// If the connection was closed, it writes nothing and returns errAgentExited.
func (c *acpClient) reportError(ctx context.Context, err error, defaultFailure ledger.Failure) error {
	line := Line{Type: LineFailed, Text: err.Error(), Failure: defaultFailure}
	if requestErr, ok := errors.AsType[*acp.RequestError](err); ok {
		line.Text = strings.TrimSpace(requestErr.Message + " " + string(requestErr.Data))
		line.Status = max(requestErr.Code, 0)
		if requestErr.Code == acpAuthRequiredCode {
			line.Status = http.StatusUnauthorized
		}
	}
	// The SDK reports a closed pipe with the same error type as the agent's errors, so only the text identifies it.
	if strings.Contains(line.Text, "peer disconnected") || strings.Contains(line.Text, "broken pipe") || ctx.Err() != nil {
		return errAgentExited
	}
	c.out.writeLine(line)
	return nil
}

// createSession initializes the connection, creates a session in the current directory, and sets its mode and model.
func (c *acpClient) createSession(ctx context.Context, conn *acp.Connection) (acp.SessionId, error) {
	response, err := acp.SendRequest[acp.InitializeResponse](conn, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber,
		ClientInfo:      &acp.Implementation{Name: "nightlane", Version: "1"},
	})
	if err != nil {
		return "", err
	}
	if response.AgentInfo != nil {
		c.agentName = strings.ToLower(response.AgentInfo.Name)
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	session, err := acp.SendRequest[acp.NewSessionResponse](conn, ctx, acp.AgentMethodSessionNew,
		acp.NewSessionRequest{Cwd: dir, McpServers: []acp.McpServer{}})
	if err != nil {
		return "", err
	}
	if err := setSessionOption(ctx, conn, session, "mode", c.Mode); err != nil {
		return "", err
	}
	return session.SessionId, setSessionOption(ctx, conn, session, "model", c.Model)
}

// setSessionOption sets the config option whose ID or category is name. It does nothing if value is empty.
func setSessionOption(ctx context.Context, conn *acp.Connection, session acp.NewSessionResponse, name, value string) error {
	if value == "" {
		return nil
	}
	for _, option := range session.ConfigOptions {
		selector := option.Select
		if selector == nil {
			continue
		}
		if string(selector.Id) == name || selector.Category != nil && string(*selector.Category) == name {
			return conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionValueId{
				SessionId: session.SessionId,
				ConfigId:  selector.Id,
				Value:     acp.SessionConfigValueId(value),
			})
		}
	}
	return fmt.Errorf("set %s to %q: the ACP agent has no such session option; pass the value in the agent's command instead", name, value)
}

// sendPrompt sends brief, waits for the turn to end, and writes the final line.
func (c *acpClient) sendPrompt(ctx context.Context, conn *acp.Connection, session acp.SessionId, brief string) error {
	response, err := acp.SendRequest[acp.PromptResponse](conn, ctx, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: session, Prompt: []acp.ContentBlock{acp.TextBlock(brief)}})
	if err != nil {
		return err
	}
	// OpenCode reports the usage of only its last request, which would be mistaken for the total.
	if response.Usage != nil && c.agentName != "opencode" {
		c.reportTokenUsage(*response.Usage)
	}
	switch response.StopReason {
	case acp.StopReasonCancelled:
		c.out.writeLine(Line{Type: LineFailed, Failure: ledger.FailureInterrupted, Text: "the agent cancelled its turn"})
	case acp.StopReasonRefusal:
		c.out.writeLine(Line{Type: LineFailed, Failure: ledger.FailureAgent, Text: "the model refused to continue"})
	default:
		failed := strings.Contains(c.agentName, "copilot") && isCopilotError(c.out.getPendingText())
		c.out.writeLine(Line{Type: LineEnd, Failed: failed})
	}
	return nil
}

// isCopilotError reports whether message is an error. Copilot sends errors as ordinary
// messages that start with "Error: ", possibly after paragraphs that start with "Info: ".
func isCopilotError(message string) bool {
	return strings.HasPrefix(message, "Error: ") || strings.HasPrefix(message, "Info: ") && strings.Contains(message, "Error: ")
}

// reportTokenUsage writes a [LineUsage]. Agents differ in whether InputTokens includes cached tokens and
// whether OutputTokens includes reasoning tokens, so it infers both from TotalTokens.
func (c *acpClient) reportTokenUsage(reported acp.Usage) {
	cacheRead := getOptionalCount(reported.CachedReadTokens)
	cacheWrite := getOptionalCount(reported.CachedWriteTokens)
	reasoning := getOptionalCount(reported.ThoughtTokens)
	input, output := reported.InputTokens, reported.OutputTokens
	remainder := reported.TotalTokens - input - output
	if cached := cacheRead + cacheWrite; remainder < cached {
		input -= cached
	} else {
		remainder -= cached
	}
	if remainder >= reasoning || strings.HasPrefix(c.agentName, "gemini") {
		output += reasoning
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.usage = ledger.Usage{Input: max(input, 0), Output: max(output, 0), CacheRead: cacheRead, CacheWrite: cacheWrite, Cost: c.usage.Cost}
	c.out.writeLine(Line{Type: LineUsage, Usage: &c.usage})
}

// getOptionalCount returns *count, or 0 if count is nil or negative.
func getOptionalCount(count *int64) int64 {
	if count == nil {
		return 0
	}
	return max(*count, 0)
}
