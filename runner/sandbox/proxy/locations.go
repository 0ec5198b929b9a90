package proxy

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// maxFileBytes is the size above which a lock file or a config file is ignored.
const maxFileBytes = 64 << 20

// urlPattern captures the scheme and the host with its port, and omits the credentials between them.
var urlPattern = text.LazyRegexp(`(?i)(https?://)(?:[^/\s"']*@)?((?:\[[0-9a-f:]+\]|[a-z0-9._-]+)(?::\d+)?)`)

// Expressions for the download locations in the config files that both a user and a project can have.
const (
	npmrcLocations  = `(?m)^[ \t]*(?:(?:@[^\s:]+:)?registry|disturl|\w+_mirror)[ \t]*=.*`
	yarnrcLocations = `(?m)^[ \t]*"?(?:(?:@[^\s:]+:)?registry|npmRegistryServer)\b.*`
	tomlLocations   = `(?m)^[ \t]*(?:index|registry|url|index-url|extra-index-url)[ \t]*=[ \t]*(?:\[[^\]]*|.*)`
)

// findURLHosts returns the hosts of the HTTP and HTTPS URLs in value.
func findURLHosts(value string) hostList {
	var hosts hostList
	for _, match := range urlPattern().FindAllStringSubmatch(value, -1) {
		hosts = append(hosts, parseHosts(match[1]+match[2])...)
	}
	return hosts
}

// readLocationHosts returns the distinct hosts of the URLs in those parts of the file at path that match expression.
// A file that cannot be read has none.
func readLocationHosts(path, expression string) hostList {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil
	}
	content, _ := os.ReadFile(path)
	var hosts hostList
	for _, location := range regexp.MustCompile(expression).FindAll(content, -1) {
		// JSON may escape a slash, and a Java properties file escapes a colon.
		for _, host := range findURLHosts(strings.ReplaceAll(string(location), `\`, "")) {
			if !slices.Contains(hosts, host) {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}
