package hook

import (
	"io/fs"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
)

// A denial message consists of denialPrefix, the violations and denialSuffix.
// Neither constant may change, because [ReadDenials] searches stored transcripts for them.
const (
	denialPrefix = "Nightlane refused this write: "
	denialSuffix = ". Work within the contract, or ask a question if the goal needs it"
)

// ReadDenials returns the violations of each tool call that the hook denied in iteration. fsys is the lane's
// directory. Claude Code records a denial in a tool result, and Codex records it on standard error.
func ReadDenials(fsys fs.FS, iteration int) (denials []string) {
	addDenial := func(message string) {
		_, afterPrefix, _ := strings.Cut(message, denialPrefix)
		if violations, _, ok := strings.Cut(afterPrefix, denialSuffix); ok {
			denials = append(denials, text.SingleLine(violations, 1000))
		}
	}
	transcriptName := store.IterationFileName(iteration, store.TranscriptSuffix)
	transcript.ScanMatchingLines(fsys, transcriptName, denialPrefix, func(line []byte) {
		for _, result := range gjson.GetBytes(line, `message.content.#(is_error==true)#.content`).Array() {
			if strings.HasPrefix(result.Str, "PreToolUse:") || strings.HasPrefix(result.Str, denialPrefix) {
				addDenial(result.Str)
			}
		}
	})
	stderrName := store.IterationFileName(iteration, store.StderrSuffix)
	transcript.ScanMatchingLines(fsys, stderrName, denialPrefix, func(line []byte) { addDenial(string(line)) })
	return denials
}
