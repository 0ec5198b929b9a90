package secrets

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hexadecimal  = "0123456789abcdef"
)

// makeToken returns length pseudo-random bytes of alphabet, so that the source contains no token.
func makeToken(seed uint64, length int, alphabet string) string {
	random := rand.New(rand.NewPCG(seed, uint64(length)))
	token := make([]byte, length)
	for i := range token {
		token[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(token)
}

func TestGitleaksRules_AgreeWithParsedConfiguration(t *testing.T) {
	definitions := slices.DeleteFunc(parseDefinition(gitleaks.DefaultConfig).Rules, func(d ruleDefinition) bool {
		return d.Regex == "" || isExcludedRule(d.ID)
	})
	rules := listGitleaksRules()
	if len(rules) != len(definitions) || len(rules) < 200 {
		t.Fatalf("%d rules are listed, expected %d", len(rules), len(definitions))
	}
	for i, r := range rules {
		if r.id != definitions[i].ID || !slices.Equal(r.keywords, definitions[i].Keywords) {
			t.Errorf("rule %s has the keywords %q, expected %s with %q", r.id, r.keywords, definitions[i].ID, definitions[i].Keywords)
		}
		r.getMatcher().pattern()
		for _, list := range append(r.getMatcher().allowlists, loadGlobalAllowlist()) {
			list.textPattern()
			list.pathPattern()
		}
	}
}

func TestKeywordIndex_FindsEveryKeyword(t *testing.T) {
	for _, r := range append(listSupplementaryRules(), listGitleaksRules()...) {
		for _, text := range r.keywords {
			s := strings.ToUpper(text) + " "
			offset, keywords := loadKeywordIndex().findCandidate(s, 0)
			if offset != 0 || !slices.ContainsFunc(keywords, func(k keyword) bool { return len(k.text) == len(text) && k.occursAt(s, 0) }) {
				t.Errorf("keyword %q is not indexed", text)
			}
		}
	}
}

func TestRedact_RemovesCommonFormats(t *testing.T) {
	encode := base64.RawURLEncoding.EncodeToString
	jwtPrefix := encode([]byte(`{"alg": "HS256"}`)) + "." + encode([]byte(`{"role": "`+strings.Repeat("service ", 200)+`"}`)) + "."
	for _, tc := range []struct {
		template string
		length   int
		alphabet string
	}{
		{`aws_access_key_id = "AKIA§"`, 16, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"},
		{`ghp_§`, 36, alphanumeric},
		{`sk-ant-api03-§AA`, 93, alphanumeric},
		{`sk-ant-oat01-§`, 60, alphanumeric},
		{`sk_live_§`, 24, alphanumeric},
		{`xoxb-123456789012-210987654321-§`, 24, alphanumeric},
		{"-----BEGIN OPENSSH " + "PRIVATE KEY-----\n§\n§\n-----END", 70, alphanumeric},
		{`AIza§`, 35, alphanumeric},
		{`pypi-AgEIcHlwaS5vcmc§`, 70, alphanumeric},
		{`aws_secret_access_key = "§"`, 40, alphanumeric},
		{`postgres://app:§@db.prod.invalid:5432/app`, 24, alphanumeric},
		{`"` + jwtPrefix + `§"`, 43, alphanumeric},
		{`"SG.` + makeToken(0, 22, alphanumeric) + `.§"`, 43, alphanumeric},
		{`"SK§"`, 32, hexadecimal},
		{`AccountName=prod;AccountKey=§==`, 86, alphanumeric},
		{`GOCSPX-§`, 28, alphanumeric},
		{`dop_v1_§`, 64, hexadecimal},
		{`dckr_pat_§`, 27, alphanumeric},
		{`whsec_§`, 32, alphanumeric},
		{`hvs.§`, 95, alphanumeric},
		{`gsk_§`, 52, alphanumeric},
		{`DATADOG_SITE_ID: §`, 40, alphanumeric},
		{"curl https://host.invalid \\\n -H 'Authorization: Bearer §'", 32, alphanumeric},
		{`tokenValue = "§"`, 400, alphanumeric},
	} {
		for seed := range uint64(20) {
			token := makeToken(seed, tc.length, tc.alphabet)
			redacted := Redact(strings.ReplaceAll(tc.template, "§", token))
			if strings.Contains(redacted, token[:8]) || strings.Contains(redacted, token[tc.length-8:]) || Redact(redacted) != redacted {
				t.Errorf("template %.60q with seed %d: Redact returned %.200q", tc.template, seed, redacted)
			}
		}
	}
}

func TestRedact_KeepsHarmlessText(t *testing.T) {
	commit := makeToken(1, 40, hexadecimal)
	for _, harmless := range []string{
		"export ANTHROPIC_API_KEY=sk-ant-api03-your-api-key-goes-here",
		"GITHUB_TOKEN=ghp_your_personal_access_token_here",
		`TOKEN = "ghp_` + strings.Repeat("0", 36) + `"`,
		".sk-or-divider-horizontal-with-label-text { color: red }",
		`"integrity": "sha512-` + makeToken(1, 86, alphanumeric) + `=="`,
		"postgres://postgres:postgres@localhost/app redis://:hunter2@cache:6379 https://user:password@host.invalid",
		"https://me:${TOKEN}@host.invalid mysql://%s:%s@%s/db https://me:<password>@host.invalid https://host.invalid:80/a@b",
		"key = x509.MarshalPKCS1PrivateKey\nauth: oauth2.Config2Endpoint\n",
		"Update the API client, " + commit + " and sourcegraph " + commit,
		`{"apiKeySource":"none","session_id":"` + makeToken(1, 32, hexadecimal) + `"}`,
		`curl -u user:password -H "Authorization: Bearer YOUR_API_TOKEN" https://host.invalid`,
	} {
		if actual := Redact(harmless); actual != harmless {
			t.Errorf("Redact(%q) = %q", harmless, actual)
		}
	}
}

func BenchmarkScanFile(b *testing.B) {
	for name, unit := range map[string]string{
		"source":      "\tresult, err := s.parser.next(ctx, request.Task) // the token gives access to the API\n",
		"base64":      makeToken(1, 1<<20, alphanumeric+"+/"),
		"keywords":    "key1",
		"assignments": "api_key=aaaaaaaaaaa1 ",
		"headers":     "-----BEGIN " + "PRIVATE KEY-----" + makeToken(1, 40, alphanumeric),
		"curl":        "curl -u ",
		"urls":        "://a:b",
	} {
		content := strings.Repeat(unit, (1<<20)/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				scanString(b, "file", content)
			}
		})
	}
}
