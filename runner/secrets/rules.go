package secrets

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// genericRuleID is the rule that matches any assignment of a high-entropy value to a name such as "key" or "token".
const genericRuleID = "generic-api-key"

// rule is one format of secret. Only its keywords are loaded until one of them occurs in a text.
type rule struct {
	id string
	// kind is the [Match.Kind] of a supplementary rule, and empty for a rule of gitleaks.
	kind     string
	keywords []string
	// contextBytes is set if a match can contain white space. It is the maximum distance from the keyword to the secret.
	contextBytes int
	getMatcher   func() *matcher
}

// matcher is the parsed definition of a [rule].
type matcher struct {
	// requiredRun is a necessary condition of pattern that is much cheaper to test.
	requiredRun characterRun
	pattern     func() *regexp.Regexp
	// pathPattern is nil if the rule applies to all text.
	pathPattern *regexp.Regexp
	secretGroup int
	minEntropy  float64
	allowlists  []*allowlist
}

// newMatcher panics if pattern is invalid. All patterns are constants, and a test compiles them.
func newMatcher(pattern string) *matcher {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return &matcher{
		requiredRun: findRequiredRun(tree),
		pattern:     sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }),
	}
}

// listSupplementaryRules returns the formats that gitleaks lacks, or matches only at one exact length.
func listSupplementaryRules() []rule {
	return []rule{
		newPrivateKeyRule(),
		newPrefixRule("an AWS access key", `[A-Z2-7]{16}\b`, "AKIA", "ASIA"),
		newPrefixRule("a GitHub token", `\w{30,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		newPrefixRule("a GitLab token", `[\w-]{20,}`, "glpat-"),
		newPrefixRule("an API key", `(?:(?:ant|proj|svcacct|or)-[\w-]{24,}|[A-Za-z0-9]{32,})`, "sk-", "gsk_", "xai-"),
		newPrefixRule("a Stripe key", `[A-Za-z0-9]{20,}`, "sk_live_", "rk_live_", "whsec_"),
		newPrefixRule("a Slack token", `[0-9][\w-]{16,}`, "xoxb-", "xoxp-", "xoxa-", "xoxs-"),
		newPrefixRule("a Slack webhook", `T\w+/B\w+/\w{20,}`, "hooks.slack.com/services/"),
		newPrefixRule("a Google API key", `[\w-]{35}`, "AIza"),
		newPrefixRule("a Google OAuth secret", `[\w-]{28}`, "GOCSPX-"),
		newPrefixRule("a package registry's token", `[A-Za-z0-9]{34,}`, "npm_", "hf_", "pypi-AgE"),
		newPrefixRule("a Vault token", `[\w-]{90,}`, "hvs."),
		newPrefixRule("a Docker token", `[\w-]{27,}`, "dckr_pat_"),
	}
}

// newPrefixRule returns a rule for any of prefixes at the start of a word, followed by suffixPattern.
func newPrefixRule(kind, suffixPattern string, prefixes ...string) rule {
	return rule{kind: kind, keywords: prefixes, getMatcher: sync.OnceValue(func() *matcher {
		quoted := slices.Clone(prefixes)
		for i, prefix := range quoted {
			quoted[i] = regexp.QuoteMeta(prefix)
		}
		return newMatcher(`(?:^|[^A-Za-z0-9]|\\\w)((?:` + strings.Join(quoted, "|") + `)` + suffixPattern + `)`)
	})}
}

// newPrivateKeyRule replaces the rule "private-key" of gitleaks. It also matches a key without its last line,
// and it requires key data, because a program that parses keys contains the first and the last line alone.
func newPrivateKeyRule() rule {
	const start = `-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-[^-]){0,200}?[A-Za-z0-9+/]{32}`
	return rule{kind: "a private key", keywords: []string{"-----BEGIN "}, contextBytes: maxSecretBytes, getMatcher: sync.OnceValue(func() *matcher {
		return newMatcher(`(` + start + `[^-]*)-----E|(` + start + `(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]+)*)`)
	})}
}

// describe returns the [Match.Kind] of the rule's matches.
func (r *rule) describe() string {
	if r.kind != "" {
		return r.kind
	}
	return "a secret (" + r.id + ")"
}

// priority returns the [Match.priority] of the rule's matches.
func (r *rule) priority() priority {
	switch {
	case r.kind != "":
		return priorityNamedFormat
	case r.id == genericRuleID:
		return priorityHeuristic
	}
	return priorityFormat
}

// findMatches returns the secrets in s[window.start:window.end]. path is the file that contains s, or empty.
func (r *rule) findMatches(path, s string, window span) (matches []Match) {
	m := r.getMatcher()
	for _, groups := range m.pattern().FindAllStringSubmatchIndex(s[window.start:window.end], -1) {
		whole := span{window.start + groups[0], window.start + groups[1]}
		secret := m.selectSecret(groups)
		secret = span{window.start + secret.start, window.start + secret.end}
		if secret.end == window.end {
			secret.end = findRunEnd(s, secret.end, maxSecretBytes)
		}
		if !r.isAllowed(candidate{path: path, text: s, whole: whole, secret: secret}) {
			matches = append(matches, Match{Kind: r.describe(), Start: secret.start, End: secret.end, priority: r.priority()})
		}
	}
	return matches
}

// selectSecret returns the group secretGroup, or else the first group that is not empty, or else the whole match.
func (m *matcher) selectSecret(groups []int) span {
	if m.secretGroup > 0 {
		return span{groups[2*m.secretGroup], groups[2*m.secretGroup+1]}
	}
	for i := 2; i < len(groups); i += 2 {
		if groups[i+1] > groups[i] {
			return span{groups[i], groups[i+1]}
		}
	}
	return span{groups[0], groups[1]}
}

// isAllowed reports whether c is a false match.
func (r *rule) isAllowed(c candidate) bool {
	secret := c.getSecret()
	if isExampleToken(secret) {
		return true
	}
	if r.kind != "" {
		return false
	}
	m := r.getMatcher()
	if computeEntropy(secret) <= m.minEntropy || isHeuristicFalseMatch(r.id, c) {
		return true
	}
	// The paths in the global allowlist, such as lock files and vendored code, exempt a file from the generic rule only.
	global := c
	if r.id != genericRuleID {
		global.path = ""
	}
	return slices.ContainsFunc(m.allowlists, func(list *allowlist) bool { return list.allows(c) }) || loadGlobalAllowlist().allows(global)
}
