package secrets

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func scanString(t testing.TB, path, content string) (matches []FileMatch) {
	t.Helper()
	if err := ScanFile(path, strings.NewReader(content), func(match FileMatch) { matches = append(matches, match) }); err != nil {
		t.Fatal(err)
	}
	return matches
}

func TestScanFile_SecretAtChunkBoundary(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	firstEnd := lookbehindBytes + strideBytes
	for _, boundary := range []int{firstEnd, firstEnd + strideBytes, firstEnd + lookaheadBytes} {
		for offset := boundary - len(token) - 2; offset < boundary+8; offset += 3 {
			before, after := strings.Repeat("\n", offset), strings.Repeat(" ", offset%2*2*lookaheadBytes)
			for content, expected := range map[string][]FileMatch{
				before + token + after:           {{Kind: "a GitHub token", Line: offset + 1, Secret: token}},
				before[1:] + "x" + token + after: nil,
			} {
				if actual := scanString(t, "file", content); !slices.Equal(actual, expected) {
					t.Fatalf("offset %d: ScanFile reported %v, expected %v", offset, actual, expected)
				}
			}
		}
	}
}

func TestScanFile_DecodesByteOrderMarksAndCRLF(t *testing.T) {
	const password = "plum-walrus-lantern"
	content := "DB_PASSWORD=" + password + "\r\nPORT=3000\r\n"
	littleEndian, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(content)
	for _, encoded := range []string{content, strings.ReplaceAll(content, "\n", ""), "\ufeff" + content, littleEndian, bigEndian} {
		if actual := scanString(t, ".env", encoded); !slices.Equal(actual, []FileMatch{{Kind: "a credential", Line: 1, Secret: password}}) {
			t.Errorf("ScanFile(%q) reported %v", encoded, actual)
		}
	}
}

func TestScanFile_JudgesContentOfCredentialFiles(t *testing.T) {
	for _, tc := range []struct {
		path, content string
		expectedCount int
	}{
		{".env.test", "NODE_ENV=test\nJWT_SECRET=secret-for-tests\nDATABASE_URL=postgres://postgres:postgres@localhost/app\n", 0},
		{".env.example", "KEY=\nAPI_KEY=your-api-key\nTOKEN=<token>\nPASSWORD=changeme\nGH_TOKEN=ghp_" + strings.Repeat("x", 36), 0},
		{"src/.env.d.ts", "API_KEY = readFromVault()", 0},
		{"a/.ENV.local", "export SMTP_PASSWORD='plum walrus 42' # comment", 1},
		{".netrc", "machine host.invalid login me password plum42", 1},
		{".pgpass", "db.prod.invalid:5432:app:me:plum42\nlocalhost:*:*:postgres:postgres", 1},
		{"package-lock.json", `"key": "` + makeToken(1, 40, alphanumeric) + `"`, 0},
		{"package-lock.json", "ghp_" + makeToken(1, 36, alphanumeric), 1},
		{"app.py", "ghp_" + makeToken(1, 36, alphanumeric) + " # gitleaks:allow", 1},
		{"secret.yaml", "kind: Secret\ndata:\n  db: " + makeToken(1, 16, alphanumeric) + "\n", 1},
	} {
		if actual := scanString(t, tc.path, tc.content); len(actual) != tc.expectedCount {
			t.Errorf("ScanFile(%q, %q) reported %v, expected %d matches", tc.path, tc.content, actual, tc.expectedCount)
		}
	}
}
