package agent

import "bytes"

// RemoveFragmentText returns line without its content if it is a streamed fragment of a message, and otherwise line itself.
// A secret can span several fragments, where it cannot be recognized. The complete message follows as another event.
func RemoveFragmentText(line []byte) []byte {
	for _, event := range [...]struct{ prefix, suffix string }{
		{`{"type":"stream_event","event":{"type":"content_block_delta"`, "}}"},
		{`{"type":"assistant.message_delta"`, "}"},
		{`{"type":"assistant.reasoning_delta"`, "}"},
		{`{"type":"assistant.tool_call_delta"`, "}"},
		{`{"type":"message_update"`, "}"},
	} {
		if bytes.HasPrefix(line, []byte(event.prefix)) {
			return []byte(event.prefix + event.suffix)
		}
	}
	return line
}
