package secrets

import (
	"math"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// computeEntropy returns the Shannon entropy of the bytes of s, in bits.
func computeEntropy(s string) (entropy float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			frequency := float64(count) / float64(len(s))
			entropy -= frequency * math.Log2(frequency)
		}
	}
	return entropy
}

// isRandom reports whether s looks generated: it has few of the long lower-case runs that words and identifiers consist of,
// and it alternates between letters and digits, or between cases.
func isRandom(s string) bool {
	var transitionCount, alphanumericCount, wordBytes, lowerRun int
	for i := range len(s) {
		b := s[i]
		if isAlphanumeric(b) {
			alphanumericCount++
		}
		if i > 0 && isAlphanumeric(b) && isAlphanumeric(s[i-1]) && (isDigit(b) != isDigit(s[i-1]) || isUpper(b) && isLower(s[i-1])) {
			transitionCount++
		}
		lowerRun++
		if !isLower(b) {
			lowerRun = 0
		}
		if lowerRun >= 3 {
			wordBytes++
		}
	}
	return transitionCount >= 3 && 5*transitionCount >= alphanumericCount && wordBytes <= 2*transitionCount
}

// wordsPattern matches words such as "your-api-key" and "api03_TOKEN_HERE".
var wordsPattern = text.LazyRegexp(`^(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})?\d{0,3}(?:[-_./]+|$))+$`)

// isExampleToken reports whether token has the format of a secret, but is a placeholder as in documentation.
func isExampleToken(token string) bool {
	return hasExampleSuffix(token) || wordsPattern().MatchString(token)
}

func hasExampleSuffix(token string) bool {
	suffixes := []string{"EXAMPLE", "EXAMPLEKEY", "xxxxxxxxxxxx", "XXXXXXXXXXXX", "000000000000"}
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(token, suffix) })
}

// templatePattern matches a reference to a variable, or a mask, in place of a value.
var templatePattern = text.LazyRegexp(`^(?:\$\w+|%\w+%|%[-+#.\d]*[a-z]|[*.xX…]+|:\w+)$|\$[{(]|\{.*\}|\{\{|%\(|^<|^\[|\*\*\*|\.\.\.`)

// isPlaceholder reports whether value, where a password is expected, is a template or consists of words such as "your" or "test".
func isPlaceholder(value string) bool {
	if isRandom(value) && len(value) >= 16 && !strings.ContainsAny(value, "{<") {
		return hasExampleSuffix(value)
	}
	if hasExampleSuffix(value) || templatePattern().MatchString(value) {
		return true
	}
	words := splitWords(value)
	return slices.ContainsFunc(words, isPlaceholderWord) || !slices.ContainsFunc(words, func(word string) bool { return !isCredentialWord(word) })
}

func isPlaceholderWord(word string) bool {
	return slices.Contains([]string{
		"BAR", "CHANGE", "CHANGEIT", "CHANGEME", "DEMO", "DEV", "DEVELOPMENT", "DUMMY", "EXAMPLE", "FAKE", "FOO", "HERE", "INSECURE", "LOCAL", "MOCK",
		"PLACEHOLDER", "REDACTED", "REPLACE", "SAMPLE", "TEST", "TESTING", "TESTS", "TODO", "XXX", "XXXX", "XXXXX", "YOUR",
	}, word)
}

// isCredentialWord reports whether word is a default password, or only names a credential.
func isCredentialWord(word string) bool {
	return len(word) == 1 || hasCredentialSuffix(word) && len(word) <= 12 || slices.Contains([]string{
		"ADMIN", "API", "BASIC", "DB", "GUEST", "KEY", "MY", "MYPASS", "MYSQL", "OAUTH", "PASS", "POSTGRES", "PW", "PWD", "ROOT", "SUPER", "USER", "USERNAME",
	}, word)
}

// isHeuristicFalseMatch reports whether c is a common kind of false match of the rule id that its allowlists lack.
func isHeuristicFalseMatch(id string, c candidate) bool {
	secret := c.getSecret()
	switch id {
	case genericRuleID:
		return !isRandom(secret) || isGenericFalseMatch(c)
	case "sourcegraph-access-token":
		// Without its prefix, the token has the format of a commit ID.
		return !strings.HasPrefix(secret, "sgp_")
	case "curl-auth-user":
		_, password, _ := strings.Cut(strings.Trim(secret, `"'`), ":")
		return isPlaceholder(strings.Trim(password, `"'`))
	case "curl-auth-header", "hashicorp-tf-password", "nuget-config-password":
		return isPlaceholder(strings.Trim(secret, `"`))
	case "square-access-token":
		// Its prefix is frequent in base64 data.
		return !isRandom(secret) || c.secret.start > 0 && strings.IndexByte("+/", c.text[c.secret.start-1]) >= 0
	case "vault-service-token":
		// The short format is also that of a method call.
		return strings.HasPrefix(secret, "s.") && !isRandom(secret)
	}
	return false
}

// isGenericFalseMatch reports whether the generic rule matched something other than the value of a credential.
func isGenericFalseMatch(c candidate) bool {
	secret := c.getSecret()
	beforeSecret := strings.TrimSuffix(c.getMatch(), c.text[c.secret.start:c.whole.end])
	name := strings.TrimRight(beforeSecret, " \t\r\n\"'`=:>|?,")
	operator := beforeSecret[len(name):]
	isQuoted := strings.ContainsAny(beforeSecret[max(len(beforeSecret)-1, 0):], "\"'`")
	switch {
	case !isSecretName(name):
		return true
	case strings.HasPrefix(secret, "0x"), strings.HasPrefix(secret, "sha256-"), strings.HasPrefix(secret, "sha512-"):
		return true
	case strings.ContainsAny(operator, ",\n") && !isQuoted:
		return true
	}
	// Without quotes, a value with a dot is a qualified identifier or a file name, unless a part of it is long and random.
	return !isQuoted && strings.ContainsAny(secret, ".=") && !slices.ContainsFunc(
		strings.FieldsFunc(secret, func(r rune) bool { return r == '.' || r == '=' }),
		func(part string) bool { return len(part) >= 16 && isRandom(part) })
}
