package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// acpToolCall is the accumulated state of a tool call. Each update contains only the fields that changed.
type acpToolCall struct {
	kind, title string
	// announced is true once the call's [LineToolCall] has been written.
	announced bool
}

// acpToolNames maps the protocol's tool kinds to display names.
var acpToolNames = map[string]string{
	"execute": "Bash", "edit": "Edit", "read": "Read", "search": "Search", "fetch": "Fetch", "delete": "Delete", "move": "Move",
}

// handleRequest handles a request or notification from the agent.
func (c *acpClient) handleRequest(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch method {
	case acp.ClientMethodSessionUpdate:
		c.handleSessionUpdate(gjson.GetBytes(params, "update"))
		return struct{}{}, nil
	case acp.ClientMethodSessionRequestPermission:
		return acp.RequestPermissionResponse{Outcome: c.decidePermission(gjson.ParseBytes(params))}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func (c *acpClient) handleSessionUpdate(update gjson.Result) {
	switch update.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		c.out.writeChunk(LineMessage, update.Get("content.text").Str)
	case "agent_thought_chunk":
		c.out.writeChunk(LineReasoning, update.Get("content.text").Str)
	case "tool_call", "tool_call_update":
		c.updateToolCall(update, false)
	case "usage_update":
		// An agent reports a cost of 0 for a model whose prices it does not know.
		if usd := update.Get("cost.amount").Float(); usd > 0 && update.Get("cost.currency").Str == "USD" {
			c.usage.Cost = ledger.KnownCost(usd)
			c.out.writeLine(Line{Type: LineUsage, Usage: &c.usage})
		}
	}
}

// updateToolCall merges update into its tool call and returns the call's kind. It writes a [LineToolCall]
// when the call is no longer pending, and a [LineToolResult] when the call has finished or is denied.
func (c *acpClient) updateToolCall(update gjson.Result, denied bool) (kind string) {
	id := update.Get("toolCallId").Str
	status := update.Get("status").Str
	call := cmp.Or(c.toolCalls[id], &acpToolCall{})
	c.toolCalls[id] = call
	call.kind = cmp.Or(update.Get("kind").Str, call.kind)
	if !call.announced {
		call.title = cmp.Or(update.Get("rawInput.command").Str, update.Get("title").Str, call.title)
		if call.kind == "edit" || call.kind == "read" {
			call.title = cmp.Or(update.Get("locations.0.path").Str, call.title)
		}
	}
	line := Line{Type: LineToolCall, ID: id, Tool: cmp.Or(acpToolNames[call.kind], "Tool"), Text: call.title}
	isPermissionRequest := update.Get("sessionUpdate").Str == ""
	if !call.announced && (status != "pending" || denied || isPermissionRequest) {
		call.announced = true
		c.out.writeLine(line)
	}
	line.Type = LineToolResult
	line.Failed = denied || status == "failed"
	switch {
	case denied:
		line.Output = readOnlyDenial
		c.out.writeLine(line)
	case status == "failed", status == "completed":
		for _, part := range update.Get("content.#.content.text").Array() {
			line.Output += part.Str + "\n"
		}
		delete(c.toolCalls, id)
		c.out.writeLine(line)
	}
	return call.kind
}

// decidePermission answers a permission request. It selects an option by kind, because option IDs
// differ between agents, and selects allow_always only if allow_once is not offered.
func (c *acpClient) decidePermission(request gjson.Result) acp.RequestPermissionOutcome {
	toolKind := c.updateToolCall(request.Get("toolCall"), false)
	optionKinds := []string{"allow_once", "allow_always"}
	if c.ReadOnly && !slices.Contains([]string{"read", "search", "fetch", "think"}, toolKind) {
		optionKinds = []string{"reject_once"}
		c.updateToolCall(request.Get("toolCall"), true)
	}
	for _, optionKind := range optionKinds {
		if id := request.Get(`options.#(kind=="` + optionKind + `").optionId`); id.Exists() {
			return acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(id.Str))
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}
