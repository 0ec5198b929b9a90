package secrets

import (
	"regexp/syntax"
	"unicode"
)

// characterRun is a condition on a text: it has minLength consecutive bytes that are all in class.
type characterRun struct {
	class     [256]bool
	minLength int
}

// findRequiredRun returns the longest run that every match of tree contains.
func findRequiredRun(tree *syntax.Regexp) (run characterRun) {
	switch tree.Op { //nolint:exhaustive // the other operators require no run
	case syntax.OpRepeat:
		if element := tree.Sub[0]; element.Op == syntax.OpCharClass {
			run.minLength = tree.Min
			for i := 0; i < len(element.Rune); i += 2 {
				run.addRange(element.Rune[i], element.Rune[i+1])
			}
		}
	case syntax.OpCapture, syntax.OpConcat:
		for _, element := range tree.Sub {
			if next := findRequiredRun(element); next.minLength > run.minLength {
				run = next
			}
		}
	case syntax.OpAlternate:
		run = findRequiredRun(tree.Sub[0])
		for _, alternative := range tree.Sub[1:] {
			next := findRequiredRun(alternative)
			run.minLength = min(run.minLength, next.minLength)
			for b, isIncluded := range next.class {
				run.class[b] = run.class[b] || isIncluded
			}
		}
	}
	return run
}

func (r *characterRun) addRange(first, last rune) {
	for b := range r.class {
		r.class[b] = r.class[b] || rune(b) >= first && rune(b) <= last || b > unicode.MaxASCII && last > unicode.MaxASCII
	}
}

func (r *characterRun) occursIn(s string) bool {
	length := 0
	for i := 0; i < len(s) && length < r.minLength; i++ {
		length++
		if !r.class[s[i]] {
			length = 0
		}
	}
	return length >= r.minLength
}

// minTokenBytes is the length of the shortest value that a rule without [rule.contextBytes] matches.
const minTokenBytes = 10

// findToken returns the first run of token bytes at or after offset that could be a generated value.
// If there is none, it returns the empty span at len(s). It skips most bytes of ordinary text.
func findToken(s string, offset int) span {
	for offset+minTokenBytes <= len(s) {
		start := offset + minTokenBytes
		for start > offset && isTokenByte(s[start-1]) {
			start--
		}
		if start > offset {
			offset = start
			continue
		}
		end := findRunEnd(s, start, len(s))
		if isTokenLike(s[start:end]) {
			return span{start, end}
		}
		offset = end
	}
	return span{len(s), len(s)}
}

// isTokenLike reports whether run has a digit, or 20 bytes with an upper-case letter, or 20 consecutive letters.
func isTokenLike(run string) bool {
	const minLetterOnlyBytes = 20
	letterCount := 0
	for i := range len(run) {
		letterCount++
		if !isAlphanumeric(run[i]) {
			letterCount = 0
		}
		if isDigit(run[i]) || isUpper(run[i]) && len(run) >= minLetterOnlyBytes || letterCount >= minLetterOnlyBytes {
			return true
		}
	}
	return false
}

// findRunEnd returns the offset of the first byte from offset that is not a token byte. It reads at most maxBytes.
func findRunEnd(s string, offset, maxBytes int) int {
	limit := min(offset+maxBytes, len(s))
	for offset < limit && isTokenByte(s[offset]) {
		offset++
	}
	return offset
}

// isInsideWord reports whether s[offset] continues a word, like "sk-" in "task-".
// The letter of a JSON escape such as \n does not count as a word.
func isInsideWord(s string, offset int) bool {
	followsEscape := offset >= 2 && s[offset-2] == '\\'
	return offset > 0 && isAlphanumeric(s[offset-1]) && !followsEscape
}

func isLower(b byte) bool        { return b >= 'a' && b <= 'z' }
func isUpper(b byte) bool        { return b >= 'A' && b <= 'Z' }
func isDigit(b byte) bool        { return b >= '0' && b <= '9' }
func isAlphanumeric(b byte) bool { return isLower(b) || isUpper(b) || isDigit(b) }

// tokenByteFlags has a '1' at the index of each letter and digit, and of + - . / = _ ~.
const tokenByteFlags = "0000000000000000000000000000000000000000000101111111111111000100" +
	"0111111111111111111111111110000101111111111111111111111111100010"

func isTokenByte(b byte) bool { return b <= unicode.MaxASCII && tokenByteFlags[b] == '1' }
