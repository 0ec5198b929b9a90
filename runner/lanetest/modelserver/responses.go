package modelserver

import (
	"fmt"
	"strings"
)

// buildResponsesEvents formats a reply as an OpenAI Responses stream. Codex's default model calls its tools through
// JavaScript.
func buildResponsesEvents(e exchange) []object {
	events := []object{{"type": "response.created", "response": object{"id": "resp_" + e.id}}}
	item := func(item object) {
		events = append(events, object{"type": "response.output_item.done", "item": item})
	}
	addMessage := func(phase, text string) {
		item(object{"type": "message", "role": "assistant", "phase": phase, "content": []object{{"type": "output_text", "text": text}}})
	}
	addToolCall := func(name, input string) {
		item(object{"type": "custom_tool_call", "call_id": "call_" + e.id, "name": "exec", "input": fmt.Sprintf("// @exec: {\"yield_time_ms\": %d}\ntext(await tools.%s(%s));", commandTimeoutMillis, name, input)})
	}
	if e.Text != "" {
		addMessage("commentary", e.Text)
	}
	switch {
	case e.Create.Path != "":
		lines := strings.ReplaceAll(strings.TrimSuffix(e.Create.Content, "\n"), "\n", "\n+")
		addToolCall("apply_patch", encodeJSON("*** Begin Patch\n*** Add File: "+e.Create.Path+"\n+"+lines+"\n*** End Patch\n"))
	case e.Run != "":
		// A login shell would replace the PATH that the test has set.
		addToolCall("exec_command", encodeJSON(object{"cmd": e.Run, "login": false, "yield_time_ms": commandTimeoutMillis}))
	case e.Answer != "":
		addMessage("final_answer", e.Answer)
	}
	return append(events, object{"type": "response.completed", "response": object{"id": "resp_" + e.id, "usage": object{
		"input_tokens":          e.usage.Tokens() - e.usage.Output,
		"input_tokens_details":  object{"cached_tokens": e.usage.CacheRead, "cache_write_tokens": e.usage.CacheWrite},
		"output_tokens":         e.usage.Output,
		"output_tokens_details": object{"reasoning_tokens": e.usage.Output / 2},
		"total_tokens":          e.usage.Tokens(),
	}}})
}

// commandTimeoutMillis is how long a CLI is asked to wait for a command before it sends the next model request.
const commandTimeoutMillis = 120_000
