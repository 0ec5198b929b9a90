package proxy

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// mirrorVariablePattern matches the uppercase names of the variables that point a package manager at a mirror.
var mirrorVariablePattern = text.LazyRegexp(`^(?:GOPROXY|GOSUMDB|(?:NPM|PNPM|BUN)_CONFIG_(?:.*REGISTRY|DISTURL)|` +
	`YARN_(?:REGISTRY|NPM_REGISTRY_SERVER)|COREPACK_NPM_REGISTRY|(?:PIP|UV)_(?:(?:EXTRA_)?INDEX_URL|FIND_LINKS)|` +
	`UV_(?:DEFAULT_)?INDEX|CONDA_CHANNEL(?:S|_ALIAS)|CARGO_REGISTRIES_\w+_INDEX|RUSTUP_(?:DIST_SERVER|UPDATE_ROOT)|` +
	`BUNDLE_MIRROR__.+|PUB_HOSTED_URL|MVNW_REPOURL|JULIA_PKG_SERVER|PLAYWRIGHT_DOWNLOAD_HOST|\w+_MIRROR(?:_URL)?)$`)

// Expressions for the download locations in user-level config files.
const (
	goEnvLocations = `(?m)^(?:GOPROXY|GOSUMDB)=.*`
	// A value in pip.conf continues on indented lines.
	pipLocations     = `(?m)^[ \t]*(?:(?:extra[-_])?index[-_]url|find[-_]links)[ \t]*[=:].*(?:\n[ \t]+https?:.*)*`
	mavenLocations   = `<url>[^<]*`
	nugetLocations   = `<add [^>]*value="[^"]*/index\.json"`
	bundlerLocations = `(?m)^"?BUNDLE_MIRROR__.*`
	// The settings that have URLs as list items are the channel lists in .condarc, and the sources in .gemrc.
	yamlListLocations = `(?m)^[ \t]*(?:- |channel_alias:).*`
)

// listMirrors returns the package mirrors that environ and the user-level config files name.
func listMirrors(environ []string) hostList {
	var hosts hostList
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if strings.Contains(value, "://") && mirrorVariablePattern().MatchString(strings.ToUpper(name)) {
			hosts = append(hosts, findURLHosts(value)...)
		}
	}
	for _, file := range listMirrorFiles(environ) {
		// A relative path would be resolved in a directory that an agent may be able to write.
		if filepath.IsAbs(file.path) {
			hosts = append(hosts, readLocationHosts(file.path, file.locations)...)
		}
	}
	return hosts
}

// mirrorFile is a config file, and the expression for its download locations.
type mirrorFile struct{ path, locations string }

func listMirrorFiles(environ []string) []mirrorFile {
	getenv := func(names ...string) string { return findVariable(environ, names...) }
	home := getenv("HOME")
	configDir := cmp.Or(getenv("XDG_CONFIG_HOME"), home+"/.config")
	cargoDir := cmp.Or(getenv("CARGO_HOME"), home+"/.cargo")
	return []mirrorFile{
		{cmp.Or(getenv("GOENV"), configDir+"/go/env"), goEnvLocations},
		{cmp.Or(getenv("npm_config_userconfig", "NPM_CONFIG_USERCONFIG"), home+"/.npmrc"), npmrcLocations},
		{getenv("npm_config_globalconfig", "NPM_CONFIG_GLOBALCONFIG"), npmrcLocations},
		{"/etc/npmrc", npmrcLocations},
		{"/usr/etc/npmrc", npmrcLocations},
		{"/usr/local/etc/npmrc", npmrcLocations},
		{configDir + "/pnpm/rc", npmrcLocations},
		{home + "/.yarnrc", yarnrcLocations},
		{home + "/.yarnrc.yml", yarnrcLocations},
		{home + "/.bunfig.toml", tomlLocations},
		{getenv("PIP_CONFIG_FILE"), pipLocations},
		{configDir + "/pip/pip.conf", pipLocations},
		{home + "/.pip/pip.conf", pipLocations},
		{"/etc/pip.conf", pipLocations},
		{cmp.Or(getenv("UV_CONFIG_FILE"), configDir+"/uv/uv.toml"), tomlLocations},
		{"/etc/uv/uv.toml", tomlLocations},
		{cmp.Or(getenv("CONDARC"), home+"/.condarc"), yamlListLocations},
		{cargoDir + "/config.toml", tomlLocations},
		{cargoDir + "/config", tomlLocations},
		{home + "/.m2/settings.xml", mavenLocations},
		{home + "/.gemrc", yamlListLocations},
		{home + "/.bundle/config", bundlerLocations},
		{home + "/.nuget/NuGet/NuGet.Config", nugetLocations},
	}
}

// findVariable returns the value of the first of names that is not empty in environ, or "".
func findVariable(environ []string, names ...string) string {
	for _, name := range names {
		value := ""
		for _, entry := range environ {
			if entryName, entryValue, _ := strings.Cut(entry, "="); entryName == name {
				value = entryValue
			}
		}
		if value != "" {
			return value
		}
	}
	return ""
}
