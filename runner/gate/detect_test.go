package gate

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git/gittest"
)

func TestDetect_InfersCommandsFromFiles(t *testing.T) {
	type files = map[string]string
	const node, unittest = `{"scripts": {"test": "jest", "typecheck": "tsc"}}`, "import unittest\ndef test_a(): pass"
	for _, tc := range []struct {
		files         files
		setup, verify string
	}{
		{files{"README": "", "sub/go.mod": ""}, "", ""},
		{files{"go.mod": "", "Cargo.toml": "", "Makefile": "test:"}, "", "go vet ./...; go test ./...; cargo test"},
		{files{"package.json": "\uFEFF" + node, "package-lock.json": ""}, "npm ci", "npm run typecheck; npm test"},
		{files{"package.json": node, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm run typecheck; pnpm test"},
		{files{"package.json": node, "yarn.lock": "", ".yarnrc.yml": ""}, "yarn install --immutable", "yarn run typecheck; yarn test"},
		{files{"package.json": node, "bun.lock": ""}, "bun install --frozen-lockfile", "bun run typecheck; bun run test"},
		{files{"package.json": `{"scripts": {"test": "echo no test specified"}, "dependencies": {"a": "1"}}`}, "npm install --no-package-lock", ""},
		{files{"package.json": "{"}, "", ""},
		{files{"pyproject.toml": ""}, "", ""},
		{files{"tests/a.rs": ""}, "", ""},
		{files{"pyproject.toml": "", "uv.lock": "", "tests/a/test_a.py": "def test_a(): pass"}, "uv sync --frozen", "uv run python -m pytest"},
		{files{"test_a.py": unittest}, "", "python3 -m unittest"},
		{files{"setup.py": "", "tests/test_a.py": unittest}, "", "python3 -m unittest discover -s tests"},
		{files{"a.py": "", "tests/test_a.py": unittest}, "", "python3 -m unittest discover -s tests"},
		{files{"requirements.txt": "pytest", "test_a.py": unittest}, "", "python3 -m pytest"},
		{files{"Makefile": "all:\r\nlint test: all\r\n"}, "", "make test"},
		{files{"Makefile": "test := 1\n.PHONY: test\nunit-test:\ncheck:\n"}, "", "make check"},
	} {
		actual, err := Detect(gittest.NewRepo(t, tc.files), "HEAD")
		if err != nil || strings.Join(actual.Setup, "; ") != tc.setup || strings.Join(actual.Verify, "; ") != tc.verify {
			t.Errorf("%q: actual %q, %v; expected %q and %q", tc.files, actual, err, tc.setup, tc.verify)
		}
	}
}
