package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// IsSecretVariable reports whether the environment entry name=value contains a credential:
// value has a URL with a password, or the words of name denote a credential and value is neither empty nor a boolean.
func IsSecretVariable(name, value string) bool {
	if _, found := findURLPassword(value); found {
		return true
	}
	switch strings.ToLower(value) {
	case "", "0", "1", "true", "false", "yes", "no", "on", "off":
		return false
	}
	return isSecretName(name)
}

// isSecretName reports whether name has a credential word that is not qualified as a setting.
func isSecretName(name string) bool {
	words := splitWords(name)
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") || len(words) == 0 || isSettingWord(words[len(words)-1]) {
		return false
	}
	for i, word := range words {
		switch word {
		case "KEY", "KEYS":
			if i == 0 || !isPublicKeyQualifier(words[i-1]) {
				return true
			}
		case "PWD":
			if i > 0 && words[0] != "NPM" && !slices.Contains([]string{"OLD", "INIT", "ORIG", "ORIGINAL"}, words[i-1]) {
				return true
			}
		case "TOKENS":
			if i > 0 && slices.Contains([]string{"API", "ACCESS", "AUTH"}, words[i-1]) {
				return true
			}
		case "PASS", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "JWT", "BEARER", "WEBHOOK", "DSN":
			// These words denote a credential only at the end: DB_PASS, but not PASS_THROUGH or AUTH_DOMAIN.
			if i == len(words)-1 || word == "WEBHOOK" && words[i+1] == "URL" {
				return true
			}
		default:
			if hasCredentialSuffix(word) {
				return true
			}
		}
	}
	return false
}

// hasCredentialSuffix also accepts compounds without a separator, such as PGPASSWORD and APIKEY.
func hasCredentialSuffix(word string) bool {
	suffixes := []string{
		"SECRET", "SECRETS", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "CREDS", "SSHPASS",
		"APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "PRIVKEY", "AUTHKEY", "MASTERKEY", "LICENSEKEY",
	}
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
}

// isSettingWord reports whether a name that ends in word describes a credential instead of containing one, like TOKEN_TTL.
func isSettingWord(word string) bool {
	return slices.Contains([]string{
		"ALGORITHM", "BACKEND", "BINDINGS", "BITS", "BUDGET", "COUNT", "DIR", "DISABLED", "ENABLED", "ENDPOINT", "EXPIRY", "FILE",
		"FORMAT", "LENGTH", "LIMIT", "MODE", "MS", "NAME", "PATH", "PREFIX", "SECONDS", "SIZE", "TIMEOUT", "TTL", "TYPE",
	}, word)
}

func isPublicKeyQualifier(word string) bool {
	return slices.Contains([]string{"PUBLIC", "PUB", "PUBLISHABLE", "CACHE", "SORT", "PRIMARY", "PARTITION", "HOT", "MODE"}, word)
}

// splitWords returns the words of name in upper case, without digits. It splits at separators and in camel case.
func splitWords(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
