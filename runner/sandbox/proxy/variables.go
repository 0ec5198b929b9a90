package proxy

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// jvmProxyOptionPattern matches a JVM option that configures a proxy, including its password.
var jvmProxyOptionPattern = text.LazyRegexp(`-D(?:https?\.(?:proxy|nonProxy)|socksProxy)\w*=(?:"[^"]*"|'[^']*'|\S*)\s*`)

// ListVariables returns the NAME=VALUE entries that direct programs to a proxy at address, except for loopback hosts.
// They replace the user's own proxy settings. The other JVM options in environ are retained.
func ListVariables(address netip.AddrPort, environ []string) []string {
	variables := []string{"NODE_USE_ENV_PROXY=1"}
	// A tool's own variable takes precedence over a proxy in its config file, which is unreachable in the sandbox.
	for _, name := range []string{
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy",
		"npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "PIP_PROXY", "CARGO_HTTP_PROXY",
	} {
		variables = append(variables, name+"=http://"+address.String())
	}
	for _, name := range []string{"NO_PROXY", "no_proxy", "npm_config_noproxy"} {
		variables = append(variables, name+"=localhost,127.0.0.1,::1")
	}
	// The JVM ignores the variables above, and bypasses a proxy for loopback hosts by default. JAVA_TOOL_OPTIONS is not
	// used, because it makes every JVM print a line. Since version 3.9, Maven reads the properties only on request.
	jvmOptions := fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]d -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]d "+
		"-Daether.connector.http.useSystemProperties=true", address.Addr(), address.Port())
	for _, name := range []string{"MAVEN_OPTS", "GRADLE_OPTS", "SBT_OPTS"} {
		userOptions := findVariable(environ, name)
		if userOptions != "" {
			userOptions = jvmProxyOptionPattern().ReplaceAllString(userOptions, "")
		}
		variables = append(variables, name+"="+strings.TrimSpace(userOptions+" "+jvmOptions))
	}
	return variables
}
