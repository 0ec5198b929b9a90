package secrets

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExtractSecret_SkipsTrivialValues(t *testing.T) {
	token := makeToken(1, 40, alphanumeric)
	for entry, expected := range map[string]string{
		"API_KEY=" + token:                                 token,
		"AWS_SECRET_ACCESS_KEY=/" + token:                  "/" + token,
		"DB_PASSWORD=plum-walrus":                          "plum-walrus",
		"DB=postgres://me:" + token + "@db.invalid/app":    token,
		"DB=postgres://postgres:postgres@localhost/app":    "",
		"BUILD_ID=" + token:                                "",
		"API_KEY=true":                                     "",
		"API_KEY=3000":                                     "",
		"SECRET=development":                               "",
		"GOOGLE_APPLICATION_CREDENTIALS=/home/me/key.json": "",
		"SSH_KEY=/home/me/id_ed25519":                      "",
		"OAUTH_TOKEN_URL=http://localhost:3000/token/new":  "",
	} {
		name, value, _ := strings.Cut(entry, "=")
		if actual := extractSecret(name, value); actual != expected {
			t.Errorf("extractSecret(%q, %q) = %q, expected %q", name, value, actual, expected)
		}
	}
}

func TestRedactLine_RemovesEnvFileValuesAndKeepsJSONValid(t *testing.T) {
	const password = `pl"um\wal&rüs/7`
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, ".env.local"), []byte("\ufeffSMTP_PASSWORD='"+password+"'\r\nMODE=production\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	LoadEnvFiles(root, []string{".env*"})
	token := makeToken(2, 40, alphanumeric)
	const replacement = "[the value of SMTP_PASSWORD]"
	for line, expected := range map[string]string{
		"plain " + password + " production":                                   "plain " + replacement + " production",
		"?p=" + url.QueryEscape(password):                                     "?p=" + replacement,
		`{"a": 1.0, "text":"x\npl\"um\\wal\u0026r\u00fcs\/7"}`:                `{"a": 1.0, "text":"x\n` + replacement + `"}`,
		`{"answer":` + quoteJSON(`{"summary":`+quoteJSON(password)+`}`) + `}`: `{"answer":"{\"summary\":\"` + replacement + `\"}"}`,
		`{"text":"secret = \"` + token + `\"","id":"` + token + `"}`:          `{"text":"secret = \"[a secret (generic-api-key)]\"","id":"` + token + `"}`,
		`{"input":{"api_key":"` + token + `"}}`:                               `{"input":{"api_key":"[a secret (generic-api-key)]"}}`,
		`["-----BEGIN ` + `PRIVATE KEY-----\n` + token + `","b-----END"]`:     `["[a private key]","b-----END"]`,
	} {
		actual := RedactLine([]byte(line))
		if string(actual) != expected || json.Valid(actual) != json.Valid([]byte(line)) {
			t.Errorf("RedactLine(%q) = %q, expected %q", line, actual, expected)
		}
	}
}

func BenchmarkRedactLine(b *testing.B) {
	line := []byte(`{"type":"assistant","message":{"content":[{"type":"text","text":"` + strings.Repeat("The parser reads the next token. ", 30) +
		`"}],"usage":{"input_tokens":3,"output_tokens":120}},"session_id":"` + makeToken(1, 32, hexadecimal) + `"}`)
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		RedactLine(line)
	}
}
