package bridge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

const (
	rovoStartTimeout        = 90 * time.Second
	rovoHealthCheckInterval = 100 * time.Millisecond
	rovoMaxLineBytes        = 16 << 20
	rovoMaxErrorBodyBytes   = 2 << 10
)

// rovoClient is an HTTP client for `acli rovodev serve`.
type rovoClient struct {
	Options
	out              *lineWriter
	address, session string
	usage            ledger.Usage
}

// rovoError is an error response or an error event from the server. status is 0 for an event.
type rovoError struct {
	status  int
	message string
}

func (e *rovoError) Error() string { return e.message }

// runRovoDev starts cmd as a server on a free loopback port and runs one chat turn.
func runRovoDev(ctx context.Context, options Options, cmd *exec.Cmd, brief string, out *lineWriter) error {
	if options.Model != "" {
		out.writeLine(Line{
			Type:    LineFailed,
			Failure: ledger.FailureConfig,
			Text:    "Rovo Dev does not support --model; set the model in ~/.rovodev/config.yml",
		})
		return nil
	}
	address, err := findFreeAddress()
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(address)
	cmd.Args = append(cmd.Args, port)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	serverCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		_, _ = io.Copy(os.Stderr, stdout)
		cancel(errAgentExited)
	}()
	c := &rovoClient{Options: options, out: out, address: address}
	if err := c.waitUntilHealthy(serverCtx); err != nil {
		return err
	}
	err = c.runChat(ctx, brief)
	if serverErr, ok := errors.AsType[*rovoError](err); ok {
		out.writeLine(Line{Type: LineFailed, Status: serverErr.status, Text: serverErr.message})
		return nil
	}
	return err
}

// findFreeAddress returns a loopback address whose port is not in use.
func findFreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address := listener.Addr().String()
	return address, listener.Close()
}

func (c *rovoClient) waitUntilHealthy(ctx context.Context) error {
	timeoutErr := fmt.Errorf("start Rovo Dev server: timed out after %v", rovoStartTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, rovoStartTimeout, timeoutErr)
	defer cancel()
	for c.sendRequest(ctx, http.MethodGet, "/healthcheck", nil, nil) != nil {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(rovoHealthCheckInterval):
		}
	}
	return nil
}

// sendRequest sends payload as JSON and passes the body of a successful response to readBody.
// payload and readBody may be nil. An error response is returned as a *rovoError.
func (c *rovoClient) sendRequest(ctx context.Context, method, path string, payload any, readBody func(io.Reader) error) error {
	var body []byte
	if payload != nil {
		body, _ = json.Marshal(payload)
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.address+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.session != "" {
		request.Header.Set("X-Session-Id", c.session)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		errorBody, _ := io.ReadAll(io.LimitReader(response.Body, rovoMaxErrorBodyBytes))
		return &rovoError{status: response.StatusCode, message: fmt.Sprintf("%s: %s", response.Status, errorBody)}
	}
	if readBody == nil {
		return nil
	}
	return readBody(response.Body)
}

// runChat creates a session, sends brief, streams the response, and deletes the session.
func (c *rovoClient) runChat(ctx context.Context, brief string) error {
	if err := c.createSession(ctx); err != nil {
		return err
	}
	defer func() { _ = c.sendRequest(ctx, http.MethodDelete, "/v3/sessions/"+url.PathEscape(c.session), nil, nil) }()
	if err := c.sendRequest(ctx, http.MethodPost, "/v3/set_chat_message", map[string]string{"message": brief}, nil); err != nil {
		return err
	}
	c.out.writeLine(Line{Type: LineStarted, Text: "Rovo Dev"})
	path := "/v3/stream_chat?pause_on_call_tools_start=" + strconv.FormatBool(c.ReadOnly)
	return c.sendRequest(ctx, http.MethodGet, path, nil, func(body io.Reader) error { return c.readEventStream(ctx, body) })
}

func (c *rovoClient) createSession(ctx context.Context) error {
	payload := map[string]string{"custom_title": "Nightlane"}
	return c.sendRequest(ctx, http.MethodPost, "/v3/sessions/create", payload, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		c.session = gjson.GetBytes(data, "session_id").Str
		return err
	})
}

// readEventStream handles server-sent events until the stream ends, which marks the end of the turn.
func (c *rovoClient) readEventStream(ctx context.Context, stream io.Reader) error {
	// The appended blank line terminates a last event that lacks one.
	scanner := bufio.NewScanner(io.MultiReader(stream, strings.NewReader("\n\n")))
	scanner.Buffer(nil, rovoMaxLineBytes)
	var eventName string
	var data []byte
	for scanner.Scan() {
		field, value, _ := strings.Cut(scanner.Text(), ":")
		switch {
		case field == "event":
			eventName = strings.TrimSpace(value)
		case field == "data":
			data = append(append(data, value...), '\n')
		case scanner.Text() == "":
			event := gjson.ParseBytes(data)
			if err := c.handleEvent(ctx, cmp.Or(eventName, event.Get("event_kind").Str), event); err != nil {
				return err
			}
			eventName, data = "", nil
		}
	}
	if err := scanner.Err(); err != nil {
		return err
	}
	c.out.writeLine(Line{Type: LineEnd})
	return nil
}

func (c *rovoClient) handleEvent(ctx context.Context, eventName string, event gjson.Result) error {
	switch eventName {
	case "text":
		// A text event is a new message. Writing a line flushes the previous message.
		c.out.writeLine(Line{Type: LineHeartbeat})
		c.out.writeChunk(LineMessage, event.Get("content").Str)
	case "part_start":
		if event.Get("part.part_kind").Str == "text" {
			c.out.writeChunk(LineMessage, event.Get("part.content").Str)
		}
	case "part_delta":
		if event.Get("delta.part_delta_kind").Str == "text" {
			c.out.writeChunk(LineMessage, event.Get("delta.content_delta").Str)
		}
	case "on_call_tools_start":
		return c.handleToolCalls(ctx, event.Get("parts").Array())
	case "tool-return":
		c.out.writeLine(Line{
			Type:   LineToolResult,
			ID:     event.Get("tool_call_id").Str,
			Tool:   event.Get("tool_name").Str,
			Output: event.Get("content").String(),
		})
	case "request-usage":
		getCount := func(field string) int64 { return max(event.Get(field).Int(), 0) }
		c.usage = c.usage.Add(ledger.Usage{
			Input:      getCount("input_tokens"),
			Output:     getCount("output_tokens"),
			CacheRead:  getCount("cache_read_tokens"),
			CacheWrite: getCount("cache_write_tokens"),
		})
		c.out.writeLine(Line{Type: LineUsage, Usage: &c.usage})
	case "error", "exception":
		return &rovoError{message: cmp.Or(event.Get("message").Str, event.Raw)}
	}
	return nil
}

// handleToolCalls writes a line for each call. In a read-only call the server
// pauses before running tools, and this method allows or denies each of them.
func (c *rovoClient) handleToolCalls(ctx context.Context, calls []gjson.Result) error {
	type toolDecision struct {
		ID string `json:"tool_call_id"`
		// DenyMessage is nil to allow the call.
		DenyMessage *string `json:"deny_message"`
	}
	readOnlyTools := []string{"open_files", "expand_code_chunks", "expand_folder", "grep"}
	decisions := []toolDecision{}
	for _, call := range calls {
		decision := toolDecision{ID: call.Get("tool_call_id").Str}
		tool := call.Get("tool_name").Str
		c.out.writeLine(Line{Type: LineToolCall, ID: decision.ID, Tool: tool, Text: call.Get("args").String()})
		if !slices.Contains(readOnlyTools, tool) {
			decision.DenyMessage = new(readOnlyDenial)
		}
		decisions = append(decisions, decision)
	}
	if !c.ReadOnly {
		return nil
	}
	return c.sendRequest(ctx, http.MethodPost, "/v3/resume_tool_calls", map[string][]toolDecision{"decisions": decisions}, nil)
}
