package modelserver

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// geminiHandler serves streamGenerateContent with Gemini CLI's tools. The protocol has no cache writes, so those tokens
// are counted as input.
func (s *Server) geminiHandler() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := io.ReadAll(r.Body)
		if err != nil || !strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
			http.NotFound(w, r)
			return
		}
		e := s.nextExchange(request)
		if e.Status != 0 {
			apiError := object{"code": e.Status, "message": e.Text}
			if e.RetryAfter > 0 {
				apiError["details"] = []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprint(e.RetryAfter, "s")}}
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(e.Status)
			_, _ = io.WriteString(w, encodeJSON(object{"error": apiError}))
			return
		}
		s.mu.Lock()
		s.served.Input += e.usage.CacheWrite
		s.served.CacheWrite -= e.usage.CacheWrite
		s.mu.Unlock()
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encodeJSON(buildGeminiChunk(e)))
	}
}

func buildGeminiChunk(e exchange) object {
	var parts []object
	if text := e.Text + e.Answer; text != "" {
		parts = append(parts, object{"text": text})
	}
	switch {
	case e.Create.Path != "":
		parts = append(parts, object{"functionCall": object{"name": "write_file", "args": object{"file_path": e.Create.Path, "content": e.Create.Content}}})
	case e.Run != "":
		parts = append(parts, object{"functionCall": object{"name": "run_shell_command", "args": object{"command": e.Run}}})
	}
	const reasoningTokens = 7
	return object{
		"candidates": []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": parts}}},
		"usageMetadata": object{
			"promptTokenCount": e.usage.Tokens() - e.usage.Output, "cachedContentTokenCount": e.usage.CacheRead,
			"candidatesTokenCount": e.usage.Output - reasoningTokens, "thoughtsTokenCount": reasoningTokens, "totalTokenCount": e.usage.Tokens(),
		},
	}
}
