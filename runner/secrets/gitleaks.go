package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// The rules come from the default configuration of gitleaks (https://github.com/gitleaks/gitleaks),
// Copyright (c) 2019 Zachary Rice, under the MIT License.

// ruleHeader starts each rule in [gitleaks.DefaultConfig].
const ruleHeader = "\n[[rules]]\n"

// optionalNamePrefix starts the patterns of assignments. It does not affect which secrets they match,
// and makes them many times slower.
const optionalNamePrefix = `[\w.-]{0,50}?`

// ruleDefinition is a rule in the TOML format of gitleaks.
type ruleDefinition struct {
	ID          string
	Regex       string
	Path        string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []allowlistDefinition
}

// configDefinition is any part of the configuration of gitleaks.
type configDefinition struct {
	Allowlist allowlistDefinition
	Rules     []ruleDefinition
}

// parseDefinition panics if source is invalid. The source is a constant, and a test parses all of it.
func parseDefinition(source string) configDefinition {
	var definition configDefinition
	if err := toml.Unmarshal([]byte(source), &definition); err != nil {
		panic(err)
	}
	return definition
}

var loadGlobalAllowlist = sync.OnceValue(func() *allowlist {
	preamble, _, _ := strings.Cut(gitleaks.DefaultConfig, ruleHeader)
	return newAllowlist(parseDefinition(preamble).Allowlist)
})

// listGitleaksRules reads only the ID and the keywords of each rule, as substrings of the configuration.
func listGitleaksRules() (rules []rule) {
	for _, source := range strings.Split(gitleaks.DefaultConfig, ruleHeader)[1:] {
		id := cutBetween(source, `id = "`, `"`)
		var keywords []string
		for i, field := range strings.Split(cutBetween(source, "\nkeywords = [", "]"), `"`) {
			if isQuoted := i%2 == 1; isQuoted {
				keywords = append(keywords, field)
			}
		}
		if len(keywords) == 0 || isExcludedRule(id) {
			continue
		}
		rules = append(rules, rule{
			id: id, keywords: keywords, contextBytes: getContextBytes(id),
			getMatcher: sync.OnceValue(func() *matcher { return parseMatcher(source) }),
		})
	}
	return rules
}

// isExcludedRule reports whether the rule id is replaced by [newPrivateKeyRule], or matches a public identifier.
func isExcludedRule(id string) bool {
	return id == "private-key" || slices.ContainsFunc([]string{"-client-id", "-pub-key", "-pub-api-key", "-public-key"},
		func(suffix string) bool { return strings.HasSuffix(id, suffix) })
}

// getContextBytes returns the [rule.contextBytes] of the rule id.
func getContextBytes(id string) int {
	switch id {
	case "curl-auth-header", "curl-auth-user", "kubernetes-secret-yaml", "nuget-config-password", "hashicorp-tf-password", "freemius-secret-key":
		return 512
	}
	return 0
}

func parseMatcher(source string) *matcher {
	definition := parseDefinition(ruleHeader + source).Rules[0]
	pattern := strings.ReplaceAll(definition.Regex, optionalNamePrefix, "")
	m := newMatcher(pattern)
	m.secretGroup = definition.SecretGroup
	m.minEntropy = definition.Entropy
	// The groups of these patterns are not the secret.
	if definition.ID == "jwt-base64" || definition.ID == "microsoft-teams-webhook" {
		m.pattern = newMatcher("(" + pattern + ")").pattern
	}
	if definition.Path != "" {
		m.pathPattern = regexp.MustCompile(definition.Path)
	}
	for _, list := range definition.Allowlists {
		m.allowlists = append(m.allowlists, newAllowlist(list))
	}
	return m
}

// cutBetween returns the text between the first prefix in s and the next suffix.
func cutBetween(s, prefix, suffix string) string {
	_, remainder, _ := strings.Cut(s, prefix)
	between, _, _ := strings.Cut(remainder, suffix)
	return between
}
