package secrets

import (
	"slices"
	"strings"
)

// maxAuthorityBytes limits the text that is parsed after "://".
const maxAuthorityBytes = 1024

// urlCredentials is the authority of a URL that has a password.
type urlCredentials struct {
	user, password, host string
	// passwordOffset is relative to the start of the authority.
	passwordOffset int
}

// parseAuthority parses "user:password@host" at the start of s. It reports false if there is no password.
// Unlike net/url, it accepts trailing text and the unescaped characters that database drivers accept.
func parseAuthority(s string) (urlCredentials, bool) {
	authority := s[:min(len(s), maxAuthorityBytes)]
	if end := strings.IndexAny(authority, "/ \t\r\n\"'`\\"); end >= 0 {
		authority = authority[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return urlCredentials{}, false
	}
	user, password, _ := strings.Cut(authority[:at], ":")
	if password == "" || strings.ContainsAny(user, "?#,") {
		return urlCredentials{}, false
	}
	host := authority[at+1:]
	if end := strings.IndexAny(host, ":?#,;)>"); end >= 0 && !strings.HasPrefix(host, "[") {
		host = host[:end]
	}
	return urlCredentials{user: user, password: password, host: host, passwordOffset: len(user) + 1}, true
}

// findURLPassword returns the credentials of the first URL in s that has a password.
func findURLPassword(s string) (urlCredentials, bool) {
	for {
		_, remainder, found := strings.Cut(s, "://")
		if !found {
			return urlCredentials{}, false
		}
		if credentials, ok := parseAuthority(remainder); ok {
			return credentials, true
		}
		s = remainder
	}
}

// findURLPasswords returns the passwords in the URLs in s, except placeholders and those of development services.
func findURLPasswords(s string) (matches []Match) {
	for offset := 0; ; {
		distance := strings.Index(s[offset:], "://")
		if distance < 0 {
			return matches
		}
		offset += distance + len("://")
		if credentials, ok := parseAuthority(s[offset:]); ok && !credentials.isHarmless() {
			start := offset + credentials.passwordOffset
			matches = append(matches, Match{Kind: "a password in a URL", Start: start, End: start + len(credentials.password), priority: priorityFormat})
		}
	}
}

// isHarmless reports whether the password is a placeholder, or is not generated and belongs to a development host.
func (c urlCredentials) isHarmless() bool {
	isGenerated := len(c.password) >= 16 && isRandom(c.password)
	return isPlaceholder(c.password) || !isGenerated && (c.password == c.user || isDevelopmentHost(c.host))
}

// isDevelopmentHost reports whether host is this machine, a container's service name, a template, or reserved for examples.
func isDevelopmentHost(host string) bool {
	host = strings.ToLower(host)
	if !strings.Contains(host, ".") || strings.HasPrefix(host, "127.") || host == "0.0.0.0" || strings.ContainsAny(host, "${<") {
		return true
	}
	domains := []string{"localhost", "test", "example", "example.com", "example.org", "example.net", "docker.internal"}
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}
