package modelserver

// buildMessagesEvents formats a reply as an Anthropic Messages stream with Claude Code's tools.
func buildMessagesEvents(e exchange) []object {
	events := []object{{"type": "message_start", "message": object{
		"id": "msg_" + e.id, "type": "message", "role": "assistant", "model": e.model, "content": []object{},
		"usage": object{"input_tokens": e.usage.Input, "cache_creation_input_tokens": e.usage.CacheWrite, "cache_read_input_tokens": e.usage.CacheRead, "output_tokens": 1},
	}}}
	index, stop := 0, "end_turn"
	addBlock := func(start, delta object) {
		events = append(events,
			object{"type": "content_block_start", "index": index, "content_block": start},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index})
		index++
	}
	addToolCall := func(name, input string) {
		stop = "tool_use"
		addBlock(object{"type": "tool_use", "id": "toolu_" + e.id, "name": name, "input": object{}}, object{"type": "input_json_delta", "partial_json": input})
	}
	if e.Text != "" {
		addBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": e.Text})
	}
	switch {
	case e.Create.Path != "":
		addToolCall("Write", encodeJSON(object{"file_path": e.Create.Path, "content": e.Create.Content}))
	case e.Run != "":
		addToolCall("Bash", encodeJSON(object{"command": e.Run}))
	case e.Tool != "":
		addToolCall(e.Tool, e.ToolInput)
	case e.Answer != "":
		addToolCall("StructuredOutput", e.Answer)
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": e.usage.Output}},
		object{"type": "message_stop"})
}
