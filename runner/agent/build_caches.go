package agent

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/paths"
)

// buildCache describes where one build tool writes outside a worktree.
type buildCache struct {
	// programs and markers decide whether missing paths are created: one of the programs must be on PATH,
	// or a file in the checkout's root must start with one of the markers. Spaces separate the values.
	programs, markers string
	// An unset variable yields an empty path.
	dirs, lockFiles []string
}

// PrepareBuildCaches returns the files and directories outside a worktree that builds and tests write to.
// It creates those of the tools that are installed or that checkout uses, because a sandboxed build cannot.
// The result contains only caches, not the tools' binaries or settings, and never an ancestor of the home directory.
func PrepareBuildCaches(checkout string) []string {
	home, _ := os.UserHomeDir()
	checkoutEntries, _ := os.ReadDir(checkout)
	var cachePaths []string
	for _, cache := range listBuildCaches() {
		isUsed := false
		for _, path := range slices.Concat(cache.dirs, cache.lockFiles) {
			if !filepath.IsAbs(path) || paths.Contains(path, home) {
				continue
			}
			if _, err := os.Stat(path); err != nil {
				isUsed = isUsed || cache.isUsed(checkoutEntries)
				if !isUsed {
					continue
				}
				if err := createCachePath(path, slices.Contains(cache.lockFiles, path)); err != nil {
					continue
				}
			}
			cachePaths = append(cachePaths, filepath.Clean(path))
		}
	}
	slices.Sort(cachePaths)
	return slices.Compact(cachePaths)
}

// PrepareBuildCacheDirs returns the directories among the results of [PrepareBuildCaches].
func PrepareBuildCacheDirs() []string {
	return slices.DeleteFunc(PrepareBuildCaches(""), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

func (c buildCache) isUsed(checkoutEntries []os.DirEntry) bool {
	for marker := range strings.FieldsSeq(c.markers) {
		if slices.ContainsFunc(checkoutEntries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), marker) }) {
			return true
		}
	}
	return slices.ContainsFunc(strings.Fields(c.programs), func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

func createCachePath(path string, isFile bool) error {
	if !isFile {
		return os.MkdirAll(path, 0o700)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// joinCacheDir returns the value of the environment variable, or else name under the platform's cache directory.
func joinCacheDir(variable, name string) string {
	userCache, _ := os.UserCacheDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(userCache, name))
}

// joinXDGCacheDir is like [joinCacheDir], for a tool that uses ~/.cache on macOS too.
func joinXDGCacheDir(variable, name string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(resolveDir("XDG_CACHE_HOME", ".cache"), name))
}

// readSetting returns the value of the last line of the form key=value in the file at path, or "".
func readSetting(path, key string) (value string) {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		if lineKey, lineValue, ok := strings.Cut(line, "="); ok && strings.TrimSpace(lineKey) == key {
			value = strings.TrimSpace(lineValue)
		}
	}
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return joinHomeDir(rest)
	}
	return value
}

// listGoCacheDirs returns Go's build and module caches, which the environment or `go env -w` may have moved.
func listGoCacheDirs() []string {
	userConfig, _ := os.UserConfigDir()
	envFile := cmp.Or(os.Getenv("GOENV"), filepath.Join(userConfig, "go", "env"))
	getSetting := func(name string) string { return cmp.Or(os.Getenv(name), readSetting(envFile, name)) }
	goPath := append(filepath.SplitList(getSetting("GOPATH")), joinHomeDir("go"))[0]
	return []string{cmp.Or(getSetting("GOCACHE"), joinCacheDir("", "go-build")), getSetting("GOMODCACHE"), filepath.Join(goPath, "pkg")}
}

func listBuildCaches() []buildCache {
	cargo := resolveDir("CARGO_HOME", ".cargo")
	dataHome := resolveDir("XDG_DATA_HOME", ".local/share")
	pnpmHome := filepath.Join(dataHome, "pnpm")
	if runtime.GOOS == "darwin" {
		pnpmHome = joinHomeDir("Library/pnpm")
	}
	npmCache := cmp.Or(os.Getenv("npm_config_cache"), os.Getenv("NPM_CONFIG_CACHE"),
		readSetting(joinHomeDir(".npmrc"), "cache"), joinHomeDir(".npm"))
	return []buildCache{
		{programs: "go", dirs: listGoCacheDirs()},
		{programs: "golangci-lint", markers: ".golangci.", dirs: []string{joinCacheDir("GOLANGCI_LINT_CACHE", "golangci-lint")}},
		{programs: "staticcheck", dirs: []string{joinCacheDir("STATICCHECK_CACHE", "staticcheck")}},
		{programs: "gopls", dirs: []string{joinCacheDir("GOPLSCACHE", "gopls"), joinCacheDir("", "goimports")}},

		{programs: "npm", dirs: []string{npmCache}},
		{markers: "package.json", dirs: []string{joinCacheDir("", "node-gyp"), joinXDGCacheDir("COREPACK_HOME", "node/corepack")}},
		{programs: "pnpm", markers: "pnpm-lock.yaml", dirs: []string{
			filepath.Join(cmp.Or(os.Getenv("PNPM_HOME"), pnpmHome), "store"), joinCacheDir("", "pnpm"),
		}},
		{programs: "yarn", markers: "yarn.lock", dirs: []string{
			resolveDir("YARN_GLOBAL_FOLDER", ".yarn/berry"), joinCacheDir("YARN_CACHE_FOLDER", "yarn"),
		}},
		{programs: "bun", dirs: []string{resolveDir("BUN_INSTALL_CACHE_DIR", ".bun/install/cache")}},
		{programs: "deno", dirs: []string{joinCacheDir("DENO_DIR", "deno")}},
		{programs: "playwright", markers: "playwright.config.", dirs: []string{joinCacheDir("PLAYWRIGHT_BROWSERS_PATH", "ms-playwright")}},
		{markers: "cypress", dirs: []string{joinCacheDir("CYPRESS_CACHE_FOLDER", "Cypress")}},
		{markers: "prisma", dirs: []string{joinXDGCacheDir("", "prisma")}},
		{markers: ".puppeteerrc", dirs: []string{resolveDir("PUPPETEER_CACHE_DIR", ".cache/puppeteer")}},

		{programs: "pip pip3", markers: "pyproject.toml requirements", dirs: []string{joinCacheDir("PIP_CACHE_DIR", "pip")}},
		{programs: "uv", dirs: []string{joinXDGCacheDir("UV_CACHE_DIR", "uv")}},
		{programs: "poetry", dirs: []string{joinCacheDir("POETRY_CACHE_DIR", "pypoetry")}},
		{programs: "pdm", dirs: []string{joinCacheDir("PDM_CACHE_DIR", "pdm")}},
		{programs: "pipenv", dirs: []string{joinCacheDir("PIPENV_CACHE_DIR", "pipenv")}},
		{markers: ".pre-commit-config.yaml", dirs: []string{joinXDGCacheDir("PRE_COMMIT_HOME", "pre-commit")}},

		{
			programs:  "cargo",
			dirs:      append(joinNames(cargo, "registry git"), os.Getenv("CARGO_TARGET_DIR")),
			lockFiles: joinNames(cargo, ".package-cache .package-cache-mutate .global-cache"),
		},
		{programs: "sccache", dirs: []string{joinCacheDir("SCCACHE_DIR", "sccache")}},
		{programs: "ccache", dirs: []string{joinCacheDir("CCACHE_DIR", "ccache")}},
		{programs: "zig", dirs: []string{joinXDGCacheDir("ZIG_GLOBAL_CACHE_DIR", "zig")}},
		{programs: "bazel bazelisk", dirs: []string{joinXDGCacheDir("", "bazel"), joinCacheDir("BAZELISK_HOME", "bazelisk")}},
		{markers: "Package.swift", dirs: []string{joinCacheDir("", "org.swift.swiftpm"), joinXDGCacheDir("", "clang")}},

		{
			programs: "gradle", markers: "gradlew",
			dirs: joinNames(resolveDir("GRADLE_USER_HOME", ".gradle"), "caches daemon native wrapper notifications workers jdks .tmp"),
		},
		{programs: "mvn", markers: "mvnw", dirs: joinNames(joinHomeDir(".m2"), "repository wrapper")},
		{programs: "sbt", dirs: []string{joinCacheDir("COURSIER_CACHE", "coursier"), joinHomeDir(".ivy2/cache"), joinHomeDir(".sbt/boot")}},
		{programs: "dotnet", dirs: []string{resolveDir("NUGET_PACKAGES", ".nuget/packages"), filepath.Join(dataHome, "NuGet")}},
		{programs: "composer", dirs: []string{joinCacheDir("COMPOSER_CACHE_DIR", "composer")}},
		{markers: "Gemfile", dirs: []string{resolveDir("BUNDLE_USER_CACHE", ".bundle/cache"), joinXDGCacheDir("", "rubocop_cache")}},
		{programs: "mix", dirs: []string{filepath.Join(resolveDir("HEX_HOME", ".hex"), "packages")}},
		{programs: "dart flutter", dirs: []string{filepath.Join(resolveDir("PUB_CACHE", ".pub-cache"), "hosted")}},
		{programs: "mise", dirs: []string{joinCacheDir("MISE_CACHE_DIR", "mise")}},
		{markers: "flake.nix", dirs: []string{joinXDGCacheDir("", "nix")}},

		// These are writable only if they exist.
		{dirs: []string{joinHomeDir(".ccache"), joinXDGCacheDir("", "fontconfig"), joinCacheDir("", "typescript")}},
	}
}
