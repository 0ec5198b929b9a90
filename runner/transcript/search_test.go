package transcript

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
)

// openSearchFixture returns a transcript with four numbered rows that contain "needle", spread over several search chunks.
func openSearchFixture(t *testing.T) *Reader {
	t.Helper()
	padding := strings.Repeat(formatMessageLine(strings.Repeat("pad ", 500)), 700)
	return openReader(t, createFile(t, formatMessageLine("1 Needle")+padding+
		formatMessageLine(`2 NEEDLE "a\b" <ПРИВЕТ> 精简`)+formatMessageLine("3 needle")+
		padding+formatMessageLine("4 then\nneedle")))
}

func TestSearch_FindsEveryMatchInOrder(t *testing.T) {
	reader := openSearchFixture(t)
	for _, test := range []struct {
		direction           Direction
		startOffset, stride int64
		expected            string
	}{
		{direction: Forward, stride: 1, expected: "1234"},
		{direction: Backward, startOffset: EndOffset, expected: "4321"},
	} {
		var actual string
		offset := test.startOffset
		for range 5 {
			row, found, err := reader.Search(t.Context(), "nEEdle", offset, test.direction)
			requireNoError(t, err)
			if found {
				actual += row.Text[:1]
				offset = row.Offset + test.stride
			}
		}
		if actual != test.expected {
			t.Errorf("found rows %s, expected %s", actual, test.expected)
		}
	}
}

func TestSearch_MatchesDecodedTextOnly(t *testing.T) {
	reader := openSearchFixture(t)
	for query, expected := range map[string]bool{
		`needle "A\b"`: true, "<привет>": true, "精简": true, "then needle": true,
		"assistant": false, "needle then": false, "": false,
	} {
		if _, found, err := reader.Search(t.Context(), query, 0, Forward); found != expected || err != nil {
			t.Errorf("Search(%q) = %v, %v; expected %v", query, found, err, expected)
		}
	}
}

func TestSearch_StopsWhenCanceled(t *testing.T) {
	reader := openSearchFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, direction := range []Direction{Forward, Backward} {
		if _, _, err := reader.Search(ctx, "absent", 0, direction); !errors.Is(err, context.Canceled) {
			t.Errorf("err = %v, expected context.Canceled", err)
		}
	}
}

func TestLowerASCII_EveryByteValue(t *testing.T) {
	for value := range 256 {
		expected := byte(value)
		if 'A' <= value && value <= 'Z' {
			expected += 'a' - 'A'
		}
		actual := bytes.Repeat([]byte{byte(value)}, 9)
		lowerASCII(actual)
		if bytes.Count(actual, []byte{expected}) != 9 {
			t.Errorf("%#x became %x, expected %#x in every byte", value, actual, expected)
		}
	}
}
