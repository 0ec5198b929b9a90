package secrets

import (
	"slices"
	"strings"
	"sync"
)

// The distances from a keyword within which a rule without [rule.contextBytes] searches.
const (
	tokenSearchBytes = 72
	bytesBeforeMatch = 96
	bytesAfterMatch  = 160
)

// maxTokenDistance is the longest distance from the first line of a private key to its data.
const maxTokenDistance = 512

// hashBits is the number of low bits of a byte in a hash. They are the same for both cases of a letter.
const (
	hashBits    = 5
	byteMask    = 1<<hashBits - 1
	trigramMask = 1<<(3*hashBits) - 1
)

// keyword is a string that occurs in or near every match of rules.
type keyword struct {
	text  string
	rules []*rule
}

// keywordIndex finds the keywords of all rules in one pass over a text, ignoring case.
type keywordIndex struct {
	// bucketByTrigram maps the hash of three bytes to the keywords that may start with them. Bucket 0 is empty.
	bucketByTrigram [trigramMask + 1]uint8
	// A bucket has the keywords whose first two bytes have the same hash.
	buckets [][]keyword
}

var loadKeywordIndex = sync.OnceValue(func() *keywordIndex {
	index := &keywordIndex{buckets: make([][]keyword, 1)}
	bucketByBigram := map[int]int{}
	rules := append(listSupplementaryRules(), listGitleaksRules()...)
	for i := range rules {
		for _, text := range rules[i].keywords {
			bigram := int(text[0]&byteMask)<<hashBits | int(text[1]&byteMask)
			if bucketByBigram[bigram] == 0 {
				bucketByBigram[bigram] = len(index.buckets)
				index.buckets = append(index.buckets, nil)
			}
			index.addKeyword(bucketByBigram[bigram], text, &rules[i])
			for third := range byteMask + 1 {
				if len(text) == 2 || int(text[2]&byteMask) == third {
					index.bucketByTrigram[bigram<<hashBits|third] = uint8(bucketByBigram[bigram])
				}
			}
		}
	}
	return index
})

func (index *keywordIndex) addKeyword(bucket int, text string, r *rule) {
	keywords := index.buckets[bucket]
	if i := slices.IndexFunc(keywords, func(k keyword) bool { return strings.EqualFold(k.text, text) }); i >= 0 {
		keywords[i].rules = append(keywords[i].rules, r)
		return
	}
	index.buckets[bucket] = append(keywords, keyword{text: text, rules: []*rule{r}})
}

// findCandidate returns the first offset at or after start where a keyword may begin, and the keywords to compare there.
// If there is none, it returns len(s) and nil.
func (index *keywordIndex) findCandidate(s string, start int) (offset int, keywords []keyword) {
	if start+2 >= len(s) {
		return len(s), nil
	}
	hash := uint(s[start]&byteMask)<<hashBits | uint(s[start+1]&byteMask)
	for i := start + 2; i < len(s); i++ {
		hash = hash<<hashBits | uint(s[i]&byteMask)
		if bucket := index.bucketByTrigram[hash&trigramMask]; bucket != 0 {
			return i - 2, index.buckets[bucket]
		}
	}
	return len(s), nil
}

// occursAt reports whether s has the keyword at offset. Two letters, such as "ey", count only at the start of a word.
func (k *keyword) occursAt(s string, offset int) bool {
	end := offset + len(k.text)
	if end > len(s) || s[end-1]|0x20 != k.text[len(k.text)-1]|0x20 || !strings.EqualFold(s[offset:end], k.text) {
		return false
	}
	return len(k.text) > 2 || k.text[1] == '~' || !isInsideWord(s, offset)
}

// span is the range of offsets from start up to end.
type span struct{ start, end int }

// searchWindow is a part of a text in which rule may match.
type searchWindow struct {
	span
	rule *rule
}

// findWindows returns the parts of s to which each rule must be applied. path is the file that contains s, or empty.
// The windows of one rule do not overlap, so the total work is linear in len(s).
func findWindows(path, s string) []searchWindow {
	// Only the rules for particular files, and for curl, match secrets that [findToken] does not find.
	requiresToken := path == "" && !strings.Contains(s, "curl")
	builder := windowBuilder{text: s}
	token := findToken(s, 0)
	for offset := 0; offset < len(s); offset++ {
		if offset >= token.end {
			token = findToken(s, token.end)
		}
		if requiresToken && token.start == len(s) {
			break
		}
		if requiresToken {
			offset = max(offset, token.start-maxTokenDistance)
		}
		var keywords []keyword
		offset, keywords = loadKeywordIndex().findCandidate(s, offset)
		for i := range keywords {
			if !keywords[i].occursAt(s, offset) {
				continue
			}
			for offset >= token.end {
				token = findToken(s, token.end)
			}
			builder.addOccurrence(&keywords[i], offset, token.start < min(offset+tokenSearchBytes, len(s)))
		}
	}
	return slices.DeleteFunc(builder.windows, func(window searchWindow) bool {
		m := window.rule.getMatcher()
		return m.pathPattern != nil && !m.pathPattern.MatchString(path) || !m.requiredRun.occursIn(s[window.start:window.end])
	})
}

// windowBuilder merges the text around the occurrences of keywords, which must be added in ascending order.
type windowBuilder struct {
	text    string
	windows []searchWindow
	// lastWindow is the index in windows of each rule's last window.
	lastWindow map[*rule]int
	// runEnd is the end of the last run of token bytes that was measured.
	runEnd int
}

// addOccurrence adds k at offset. hasToken is set if a generated value contains the keyword or follows it closely.
func (b *windowBuilder) addOccurrence(k *keyword, offset int, hasToken bool) {
	for _, r := range k.rules {
		if !hasToken && r.contextBytes == 0 {
			continue
		}
		start := max(offset-max(min(r.contextBytes, lookbehindBytes), bytesBeforeMatch), 0)
		end := b.findWindowEnd(k, offset, r)
		if i, found := b.lastWindow[r]; found && start <= b.windows[i].end {
			b.windows[i].end = max(b.windows[i].end, end)
			continue
		}
		if b.lastWindow == nil {
			b.lastWindow = map[*rule]int{}
		}
		b.lastWindow[r] = len(b.windows)
		b.windows = append(b.windows, searchWindow{span: span{start, end}, rule: r})
	}
}

// findWindowEnd includes the rest of a long token, such as a JWT, and the two bytes that terminate it.
// It does not for a keyword in the middle of a word, where base64 data has many.
func (b *windowBuilder) findWindowEnd(k *keyword, offset int, r *rule) int {
	keywordEnd := offset + len(k.text)
	end := min(keywordEnd+max(r.contextBytes, bytesAfterMatch), len(b.text))
	if isInsideWord(b.text, offset) && keywordEnd < len(b.text) && isAlphanumeric(b.text[keywordEnd]) || r.contextBytes > 0 {
		return end
	}
	from := max(end, b.runEnd)
	b.runEnd = findRunEnd(b.text, from, offset+maxSecretBytes-from)
	return min(b.runEnd+2, len(b.text))
}
