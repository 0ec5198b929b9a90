package demo

import (
	"encoding/json"
	"fmt"
	"io"
)

// exitCodePrefix starts Claude Code's tool result for a failed command.
const exitCodePrefix = "Exit code"

// streamEvent is a line of Claude Code's stream-json format, with only the fields that Nightlane reads.
type streamEvent struct {
	Type         string          `json:"type"`
	Subtype      string          `json:"subtype,omitempty"`
	Model        string          `json:"model,omitempty"`
	Message      streamMessage   `json:"message,omitzero"`
	ToolMetadata toolMetadata    `json:"tool_use_result,omitzero"`
	Cost         float64         `json:"total_cost_usd,omitempty"`
	Answer       json.RawMessage `json:"structured_output,omitempty"`
}

type streamMessage struct {
	ID      string         `json:"id,omitempty"`
	Content []contentBlock `json:"content"`
	Usage   tokenUsage     `json:"usage,omitzero"`
}

type contentBlock struct {
	Type      string    `json:"type"`
	Text      string    `json:"text,omitempty"`
	Thinking  string    `json:"thinking,omitempty"`
	ID        string    `json:"id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Input     toolInput `json:"input,omitzero"`
	ToolUseID string    `json:"tool_use_id,omitempty"`
	Content   string    `json:"content,omitempty"`
	IsError   bool      `json:"is_error,omitempty"`
}

type toolInput struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	OldText string `json:"old_string,omitempty"`
	NewText string `json:"new_string,omitempty"`
}

type toolMetadata struct {
	Patch []patchHunk `json:"structuredPatch"`
}

type patchHunk struct {
	Lines []string `json:"lines"`
}

type tokenUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// eventStream writes stream-json events. Its token counts and cost are synthetic values for display.
type eventStream struct {
	encoder      *json.Encoder
	messageCount int
	// err is the first write error. writeResult returns it.
	err error
}

// newEventStream writes the init event to out.
func newEventStream(out io.Writer) *eventStream {
	s := &eventStream{encoder: json.NewEncoder(out)}
	s.writeEvent(streamEvent{Type: "system", Subtype: "init", Model: "a scripted agent; no model is called"})
	return s
}

func (s *eventStream) writeEvent(event streamEvent) {
	if s.err == nil {
		s.err = s.encoder.Encode(event)
	}
}

func (s *eventStream) writeAssistantBlock(block contentBlock) {
	s.messageCount++
	s.writeEvent(streamEvent{Type: "assistant", Message: streamMessage{
		ID:      fmt.Sprint("message-", s.messageCount),
		Content: []contentBlock{block},
		Usage:   tokenUsage{Input: 2400 + 310*s.messageCount, Output: 180},
	}})
}

func (s *eventStream) writeToolCall(tool string, input toolInput) {
	s.writeAssistantBlock(contentBlock{Type: "tool_use", ID: fmt.Sprint("call-", s.messageCount+1), Name: tool, Input: input})
}

// writeToolResult writes the result of the latest tool call. If toolErr is not nil, it replaces output and patch.
func (s *eventStream) writeToolResult(output string, patch []patchHunk, toolErr error) {
	block := contentBlock{Type: "tool_result", ToolUseID: fmt.Sprint("call-", s.messageCount), Content: output}
	if toolErr != nil {
		block.Content = toolErr.Error()
		block.IsError = true
		patch = nil
	}
	s.writeEvent(streamEvent{
		Type:         "user",
		Message:      streamMessage{Content: []contentBlock{block}},
		ToolMetadata: toolMetadata{Patch: patch},
	})
}

// writeResult ends the call with answer, whose JSON encoding must match the schema of the call's role.
func (s *eventStream) writeResult(answer any) error {
	answerJSON, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	s.writeEvent(streamEvent{Type: "result", Subtype: "success", Cost: 0.023 * float64(s.messageCount), Answer: answerJSON})
	return s.err
}
