package transcript

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestJSONShortener_KeepsBothEndsOfStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fragments := []string{"a", "plain text", `"`, `\`, `\\\`, "\n", "\x01", "é", "夜", "🌙", "],", "u"}
	for range 200 {
		var builder strings.Builder
		for size := random.IntN(6 * keptStringBytes); builder.Len() < size; {
			builder.WriteString(fragments[random.IntN(len(fragments))])
		}
		original := builder.String()
		line, _ := json.Marshal([]string{original, "after"})
		var shortener jsonShortener
		for chunk := range slices.Chunk(line, 1+random.IntN(1<<random.IntN(18))) {
			shortener.write(chunk)
		}
		shortened := shortener.getResult()
		var actual []string
		if err := json.Unmarshal(shortened, &actual); err != nil || !utf8.Valid(shortened) || actual[1] != "after" {
			t.Fatalf("shortened line is invalid: %v", err)
		}
		head, tail, hasGap := strings.Cut(actual[0], " … ")
		keepsEnds := strings.HasPrefix(original, head) && strings.HasSuffix(original, tail) && (hasGap || head == original)
		if !keepsEnds || len(shortened) > 4*keptStringBytes {
			t.Fatalf("string of %d bytes was shortened to a wrong head (%d bytes) or tail (%d bytes)", len(original), len(head), len(tail))
		}
	}
}
