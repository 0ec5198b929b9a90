package bridge

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
)

func TestLineWriter_JoinsChunksAndSelectsFinalMessage(t *testing.T) {
	var output bytes.Buffer
	writer := &lineWriter{encoder: json.NewEncoder(&output)}
	writer.writeChunk(LineMessage, "before ")
	writer.writeLine(Line{Type: LineUsage})
	writer.writeChunk(LineMessage, "the tool")
	writer.writeLine(Line{Type: LineToolCall, Text: "make"})
	writer.writeChunk(LineMessage, "answer")
	writer.writeChunk(LineReasoning, "reasoning")
	writer.writeLine(Line{Type: LineEnd})

	var actual []Line
	for data := range bytes.Lines(output.Bytes()) {
		var line Line
		if err := json.Unmarshal(data, &line); err != nil {
			t.Fatal(err)
		}
		if line.Type != LineHeartbeat {
			actual = append(actual, line)
		}
	}
	expected := []Line{
		{Type: LineUsage},
		{Type: LineMessage, Text: "before the tool"},
		{Type: LineToolCall, Text: "make"},
		{Type: LineMessage, Text: "answer"},
		{Type: LineReasoning, Text: "reasoning"},
		{Type: LineEnd, Text: "answer"},
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("lines = %+v, expected %+v", actual, expected)
	}
}
