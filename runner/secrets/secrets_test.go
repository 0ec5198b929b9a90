package secrets

import (
	"strings"
	"testing"
)

func TestRedact_ReplacesOnlySecrets(t *testing.T) {
	body, header := strings.Repeat("a1B2", 9), "-----BEGIN RSA "+"PRIVATE KEY-----"
	for input, expected := range map[string]string{
		"a=ghp_" + body + ";":                 "a=[a GitHub token];",
		`"x\nsk-ant-` + body + `"`:            `"x\n[an API key]"`,
		"密钥AKIA" + strings.Repeat("B2", 8):    "密钥[an AWS access key]",
		header + "\r\n" + body + "\r\n-----E": "[a private key]-----E",
		header + "\nDEK-Info: A-1\n\n" + body: "[a private key]",
	} {
		if actual := Redact(input); actual != expected {
			t.Errorf("Redact(%q) = %q, expected %q", input, actual, expected)
		}
	}
	for _, safeText := range []string{"task-" + body, "ghp_short", "ghp_" + strings.Repeat("x", 36), "AKIAIOSFODNN7EXAMPLE", `if has(s, "` + header + `") { return }`} {
		if actual := Redact(safeText); actual != safeText {
			t.Errorf("Redact(%q) = %q", safeText, actual)
		}
	}
}
