package modelserver

// buildOpenCodeEvents is [buildMessagesEvents] with OpenCode's tools and with Answer sent as text.
func buildOpenCodeEvents(e exchange) []object {
	e.Text, e.Answer = e.Text+e.Answer, ""
	events := buildMessagesEvents(e)
	for i, event := range events {
		block, _ := event["content_block"].(object)
		switch block["name"] {
		case "Write":
			block["name"] = "write"
			events[i+1]["delta"] = object{"type": "input_json_delta", "partial_json": encodeJSON(object{"filePath": e.Create.Path, "content": e.Create.Content})}
		case "Bash":
			block["name"] = "bash"
			events[i+1]["delta"] = object{"type": "input_json_delta", "partial_json": encodeJSON(object{"command": e.Run, "description": "Run a command"})}
		}
	}
	return events
}
