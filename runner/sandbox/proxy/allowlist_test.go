package proxy

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
)

// writeFiles creates a directory with the files that contentByPath describes.
func writeFiles(t *testing.T, contentByPath map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contentByPath {
		path := filepath.Join(dir, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		requireNoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// assertHosts compares the .invalid hosts in hosts with expected. Others come from the machine's files under /etc.
func assertHosts(t *testing.T, hosts hostList, expected string) {
	t.Helper()
	var names []string
	for _, host := range hosts {
		if strings.HasSuffix(host.Host, ".invalid") {
			names = append(names, strings.Replace(host.String(), ".invalid", "", 1))
		}
	}
	slices.Sort(names)
	assertEqual(t, "hosts", strings.Join(names, " "), expected)
}

func TestAllowlist_DecidesAccessBySource(t *testing.T) {
	allowlist := NewAllowlist(Sources{
		AllowHosts: []string{"*.user.invalid", "db.invalid:5432", "api.segment.io"},
		Endpoints:  []string{"*.provider.invalid", "*.anthropic.com", "http://gateway.invalid:4000/v1"},
		Environ:    []string{"GOPROXY=https://mirror.invalid,direct"},
		Checkout: writeFiles(t, map[string]string{"package-lock.json": `{"resolved": "https://locked.invalid/a.tgz"},
			{"resolved": "http://169.254.0.7/b.tgz"}, {"resolved": "http://192.0.2.1/c.tgz"}`}),
	})
	for address, expected := range map[string]access{
		"a.user.invalid:443":        accessAnyAddress,
		"a.user.invalid:22":         accessDenied,
		"db.invalid:5432":           accessAnyAddress,
		"api.segment.io:443":        accessAnyAddress,
		"mirror.invalid:443":        accessAnyAddress,
		"gateway.invalid:4000":      accessAnyAddress,
		"api.provider.invalid:443":  accessRemote,
		"registry.npmjs.org:443":    accessRemote,
		"registry.npmjs.org:8443":   accessDenied,
		"locked.invalid:443":        accessRemote,
		"192.0.2.1:80":              accessRemote,
		"169.254.0.7:80":            accessDenied,
		"statsig.anthropic.com:443": accessDeniedSilently,
		"other.invalid:443":         accessDenied,
	} {
		target, _ := config.ParseHostPattern(address)
		assertEqual(t, address, allowlist.decideAccess(target), expected)
	}
}

func TestAllowlist_ReadsLockFilesAtFirstUnknownHost(t *testing.T) {
	checkout := t.TempDir()
	allowlist := NewAllowlist(Sources{Checkout: checkout})
	allowlist.decideAccess(config.HostPattern{Host: "pypi.org", Port: 443})
	requireNoError(t, os.WriteFile(filepath.Join(checkout, "uv.lock"), []byte(`url = "https://late.invalid/a"`), 0o600))
	assertEqual(t, "access", allowlist.decideAccess(config.HostPattern{Host: "late.invalid", Port: 443}), accessRemote)
}

func TestAllowlist_ListsOnlyLoopbackHostsOfUser(t *testing.T) {
	allowlist := NewAllowlist(Sources{
		AllowHosts: []string{"localhost:5432", "remote.invalid:1"},
		Endpoints:  []string{"http://[::1]:11434/v1"},
		Environ:    []string{"PIP_INDEX_URL=http://127.0.0.1:3141/simple", "HTTPS_PROXY=http://127.0.0.1:3128"},
		Checkout:   writeFiles(t, map[string]string{"package-lock.json": `"resolved": "http://localhost:4873/a.tgz"`}),
	})
	for address, expected := range map[string]bool{
		"localhost:5432": true, "[::1]:11434": true, "127.0.0.1:3141": true,
		"remote.invalid:1": false, "127.0.0.1:3128": false, "localhost:4873": false,
	} {
		target, _ := config.ParseHostPattern(address)
		assertEqual(t, address, slices.Contains(allowlist.ListLoopbackHosts(), target), expected)
	}
}

func TestBuiltInHosts_AreNormalizedAndDisjoint(t *testing.T) {
	for _, host := range splitHosts(registryHosts + " " + telemetryHosts) {
		parsed, err := config.ParseHostPattern(host.Host)
		requireNoError(t, err)
		assertEqual(t, "normalized host", parsed, host)
	}
	for _, host := range splitHosts(registryHosts) {
		host.Port = config.HTTPSPort
		assertEqual(t, host.Host+" is a telemetry host", splitHosts(telemetryHosts).matches(host), false)
	}
}

func TestIsRemoteAddress_RejectsLoopbackAndLinkLocal(t *testing.T) {
	for address, expected := range map[string]bool{
		"192.0.2.1": true, "10.1.2.3": true, "2001:db8::1": true,
		"127.0.0.1": false, "127.8.9.10": false, "::1": false, "::ffff:127.0.0.1": false, "0.0.0.0": false, "::": false,
		"169.254.0.7": false, "::ffff:169.254.0.7": false, "fe80::1": false, "224.0.0.1": false,
	} {
		assertEqual(t, address, isRemoteAddress(netip.MustParseAddr(address)), expected)
	}
}

func TestListMirrors_ReadsVariables(t *testing.T) {
	assertHosts(t, listMirrors([]string{
		"GOPROXY=https://go1.invalid,https://user:p%40ss@go2.invalid:8443/path|direct",
		"npm_config_registry=https://NPM.invalid/", "PIP_EXTRA_INDEX_URL=http://pip1.invalid/simple https://pip2.invalid",
		"CARGO_REGISTRIES_WORK_INDEX=sparse+https://cargo.invalid/", "ELECTRON_MIRROR=https://electron.invalid/",
		"API_URL=https://production.invalid", "HTTPS_PROXY=http://proxy.invalid:3128",
	}), "cargo electron go1 go2:8443 npm pip1 pip2")
}

func TestListMirrors_ReadsUserConfigFiles(t *testing.T) {
	home := writeFiles(t, map[string]string{
		".config/go/env": "GOFLAGS=-x\nGOPROXY=https://go.invalid,direct\n",
		".npmrc": "registry = https://npm.invalid/\n@work:registry=https://scoped.invalid\n;registry=https://comment.invalid\n" +
			"proxy=http://proxy.invalid\ninit-author-url=https://author.invalid\n",
		".yarnrc.yml":          "npmScopes:\n  work:\n    npmRegistryServer: \"https://yarn.invalid\"\n",
		".config/pip/pip.conf": "[global]\nindex-url = https://pip1.invalid/simple\nextra-index-url =\n  https://pip2.invalid\nproxy = http://proxy.invalid\n",
		".config/uv/uv.toml":   "extra-index-url = [\n  \"https://uv1.invalid\",\n]\n[[index]]\nurl = \"https://uv2.invalid\"\n",
		"cargo/config.toml":    "[source.mirror]\nregistry = \"sparse+https://cargo.invalid/\"\n[http]\nproxy = \"http://proxy.invalid\"\n",
		".m2/settings.xml":     `<settings xmlns="http://schema.invalid/"><mirror><url>https://maven.invalid/m2</url></mirror></settings>`,
	})
	assertHosts(t, listMirrors([]string{"HOME=" + home, "CARGO_HOME=" + home + "/cargo"}), "cargo go maven npm pip1 pip2 scoped uv1 uv2 yarn")
}

func TestReadLockFileHosts_FindsOnlyDownloadLocations(t *testing.T) {
	const yes, no = "https://yes.invalid/a", "https://no.invalid/b"
	for name, content := range map[string]string{
		"package-lock.json": `{"resolved": "YES", "funding": {"url": "NO"}, "deprecated": "see NO"}`,
		"yarn.lock":         "# NO\na@^1:\n  resolved \"YES#1\"\n",
		"pnpm-lock.yaml":    "  a@1:\n    resolution: {tarball: YES}\n    deprecated: see NO\n",
		"bun.lock":          `"a": ["a@YES", {}],`,
		"deno.lock":         `"remote": {"YES": "0a"}`,
		"Cargo.lock":        "# NO\nsource = \"git+YES#1\"\n",
		"uv.lock":           `sdist = { url = "YES" }`,
		"poetry.lock":       "# NO\ndescription = \"see NO\"\n[package.source]\nurl = \"YES\"\n",
		"Pipfile.lock":      `"sources": [{"url": "YES"}]`,
		"requirements.txt":  "# see NO\n--extra-index-url YES # NO\nb @ YES\nc==1 # NO\n",
		"Gemfile.lock":      "GEM\n  remote: YES\n",
		"composer.lock":     `{"dist": {"type": "zip", "url": "YES"}, "homepage": "NO", "support": {"source": "NO"}, "funding": [{"url": "NO"}]}`,
		"pubspec.lock":      "# See NO\n    description:\n      url: \"YES\"\n",
		"Package.resolved":  `"location" : "YES"`,
		"mix.lock":          `"a": {:git, "YES", "0a", []},`,
		".npmrc":            "registry=YES\n",

		"gradle/wrapper/gradle-wrapper.properties": "# NO\ndistributionUrl=https\\://yes.invalid/gradle.zip\n",
	} {
		t.Run(name, func(t *testing.T) {
			checkout := writeFiles(t, map[string]string{name: strings.NewReplacer("YES", yes, "NO", no).Replace(content)})
			assertHosts(t, readLockFileHosts(checkout), "yes")
		})
	}
}

func TestReadLockFileHosts_SkipsDependenciesWorktreesAndLinks(t *testing.T) {
	outside := writeFiles(t, map[string]string{"uv.lock": `url = "https://linked.invalid"`})
	checkout := writeFiles(t, map[string]string{
		".git/HEAD":              "",
		"services/api/uv.lock":   `url = "https://nested.invalid"`,
		"node_modules/a/uv.lock": `url = "https://dependency.invalid"`,
		"lanes/1/.git":           "gitdir: elsewhere",
		"lanes/1/uv.lock":        `url = "https://worktree.invalid"`,
	})
	requireNoError(t, os.Symlink(outside, filepath.Join(checkout, "link")))
	requireNoError(t, os.Symlink(filepath.Join(outside, "uv.lock"), filepath.Join(checkout, "uv.lock")))
	assertHosts(t, readLockFileHosts(checkout), "nested")
}

func TestListVariables_ReplacesUserProxySettings(t *testing.T) {
	variables := ListVariables(netip.MustParseAddrPort("127.0.0.1:19780"), []string{
		"MAVEN_OPTS=-Xmx2g -Dhttps.proxyHost=proxy.invalid -Dhttps.proxyPassword='dummy value' -Dkeep=1",
	})
	assertEqual(t, "https_proxy", findVariable(variables, "https_proxy"), "http://127.0.0.1:19780")
	assertEqual(t, "NO_PROXY", findVariable(variables, "NO_PROXY"), "localhost,127.0.0.1,::1")
	assertContains(t, findVariable(variables, "MAVEN_OPTS"), "-Xmx2g -Dkeep=1 -Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=19780 ")
}
