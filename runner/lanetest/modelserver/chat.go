package modelserver

import (
	"bytes"
	"io"
	"net/http"
	"path"
	"regexp"
)

var workingDirectoryPattern = regexp.MustCompile(`Current working directory: ([^\\"]+)`)

// chatHandler serves OpenAI Chat Completions to Pi and Copilot. createTool is the name of the CLI's tool that creates a
// file, and contentParameter is the name of that tool's parameter for the file's text.
func (s *Server) chatHandler(createTool, contentParameter string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(request))
		s.handler(func(e exchange) []object {
			switch {
			case e.Create.Path != "":
				if m := workingDirectoryPattern.FindSubmatch(request); m != nil {
					e.Create.Path = path.Join(string(m[1]), e.Create.Path)
				}
				return buildChatChunks(e, createTool, object{"path": e.Create.Path, contentParameter: e.Create.Content})
			case e.Run != "":
				return buildChatChunks(e, "bash", object{"command": e.Run, "description": "Run it", "initial_wait": commandTimeoutMillis / 1000})
			}
			return buildChatChunks(e, "", nil)
		})(w, r)
		if w.Header().Get("Content-Type") == "text/event-stream" {
			_, _ = io.WriteString(w, "data: [DONE]\n\n")
		}
	}
}

// buildChatChunks formats a reply as Chat Completions chunks. The protocol counts cache writes as ordinary input.
func buildChatChunks(e exchange, tool string, input object) []object {
	chunk := func(choices ...object) object {
		return object{"type": "message", "id": "chatcmpl-" + e.id, "object": "chat.completion.chunk", "created": 1, "model": e.model, "choices": append([]object{}, choices...)}
	}
	delta, finish := object{"role": "assistant", "content": e.Text + e.Answer}, "stop"
	if tool != "" {
		delta["tool_calls"] = []object{{"index": 0, "id": "call_" + e.id, "type": "function", "function": object{"name": tool, "arguments": encodeJSON(input)}}}
		finish = "tool_calls"
	}
	last := chunk()
	last["usage"] = object{
		"prompt_tokens":             e.usage.Tokens() - e.usage.Output,
		"prompt_tokens_details":     object{"cached_tokens": e.usage.CacheRead},
		"completion_tokens":         e.usage.Output,
		"completion_tokens_details": object{"reasoning_tokens": e.usage.Output / 2},
		"total_tokens":              e.usage.Tokens(),
	}
	return []object{chunk(object{"index": 0, "delta": delta}), chunk(object{"index": 0, "delta": object{}, "finish_reason": finish}), last}
}
