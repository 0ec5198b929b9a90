package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

// The credential stores, as lists of relative paths that white space separates.
const (
	homeStores = `.ssh .gnupg .netrc .authinfo .authinfo.gpg .git-credentials .git-credential-cache
		.aws .azure .oci .boto .s3cfg .gsutil .aliyun .mc .fly .railway .wrangler .netlify .databrickscfg .snowflake .dbt/profiles.yml
		.kube .docker/config.json .dockercfg .vault-token .terraform.d/credentials.tfrc.json .pulumi/credentials.json
		.cargo/credentials .cargo/credentials.toml .gem/credentials .pypirc .composer/auth.json .m2/settings-security.xml
		.hex/hex.config .sentryclirc .huggingface/token .kaggle .pgpass .my.cnf .mylogin.cnf
		.password-store .op .1password .lpass .pki .mozilla .thunderbird .librewolf .Xauthority
		.var/app/org.mozilla.firefox .var/app/com.google.Chrome .var/app/org.chromium.Chromium .var/app/com.brave.Browser
		snap/firefox/common/.mozilla snap/chromium/common/chromium
		.bash_history .zsh_history .zhistory .histfile .sh_history .zsh_sessions .bash_sessions
		.python_history .node_repl_history .psql_history .mysql_history .sqlite_history .rediscli_history`
	configStores = `gh glab-cli hub tea git/credentials gcloud doctl hcloud scw linode-cli rclone netlify .wrangler stripe
		configstore/firebase-tools.json containers/auth.json helm/registry sops/age composer/auth.json pypoetry/auth.toml
		op 1Password Bitwarden keepassxc gopass github-copilot
		google-chrome google-chrome-beta chromium BraveSoftware microsoft-edge vivaldi opera mozilla Slack discord Signal`
	dataStores = `keyrings kwalletd python_keyring gopass com.vercel.cli uv/credentials gem/credentials fish/fish_history atuin`
	// macOSStores are in ~/Library/Application Support.
	macOSStores = `Google/Chrome Chromium BraveSoftware Firefox Arc Vivaldi 1Password Bitwarden Slack Signal
		com.vercel.cli doctl sops/age pypoetry/auth.toml`
	// storeVariables name the environment variables that move a store. A value may be a list of paths.
	storeVariables = `GNUPGHOME NETRC AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE AZURE_CONFIG_DIR CLOUDSDK_CONFIG
		GOOGLE_APPLICATION_CREDENTIALS GH_CONFIG_DIR GLAB_CONFIG_DIR KUBECONFIG REGISTRY_AUTH_FILE PASSWORD_STORE_DIR
		SOPS_AGE_KEY_FILE PGPASSFILE HISTFILE XAUTHORITY`

	// The configs of package managers may contain only the address of a mirror, so they are hidden only with a credential.
	homeToolConfigs = `.yarnrc .yarnrc.yml .npmrc .bunfig.toml .condarc .cargo/config .cargo/config.toml .bundle/config .gemrc
		.m2/settings.xml .gradle/gradle.properties .nuget/NuGet/NuGet.Config .terraformrc`
	configToolConfigs = `uv/uv.toml pnpm/rc pnpm/auth.ini .bunfig.toml`
)

// credentialLinePattern matches a line of a config file that has a literal credential, not a reference to a variable.
var credentialLinePattern = text.LazyRegexp(`(?im)^[ \t]*(?:[^#;\s].*?)?(?:` +
	`(?:token|password|passphrase|secret|_auth|authident|api_?key)"?[ \t]*[=:>][ \t]*["']?[^\s"'$<{]` +
	`|_authToken"?[ \t]+"[^"$]` +
	`|://[^/\s:@]+:[^/\s@$][^/\s@]*@` +
	`|password"[ \t]+value="[^"%]` +
	`|BUNDLE_\w+:[ \t]*"?[^\s:"/]+:[^\s"/]).*$`)

func getConfigHome() string { return getBaseDir("XDG_CONFIG_HOME", ".config") }

// getBaseDir returns the value of the environment variable, or else defaultPath under the home directory.
func getBaseDir(variable, defaultPath string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, defaultPath))
}

// listCredentialStores returns the files and directories that may contain the user's credentials. Most do not exist.
func listCredentialStores() []string {
	home, _ := os.UserHomeDir()
	stores := slices.Concat(
		joinEach(home, homeStores),
		joinEach(getConfigHome(), configStores),
		joinEach(filepath.Join(home, ".config"), configStores), // Some programs ignore XDG_CONFIG_HOME.
		joinEach(getBaseDir("XDG_DATA_HOME", ".local/share"), dataStores),
		joinEach(getBaseDir("CARGO_HOME", ".cargo"), "credentials credentials.toml"),
		joinEach(getBaseDir("DOCKER_CONFIG", ".docker"), "config.json"),
		joinEach(getBaseDir("XDG_CACHE_HOME", ".cache"), "huggingface/token huggingface/stored_tokens"),
		[]string{config.UserFile(), getSettingsBackupDir()},
	)
	if runtime.GOOS == "darwin" {
		stores = append(stores, joinEach(filepath.Join(home, "Library"), "Cookies Safari Mail Messages")...)
		stores = append(stores, joinEach(filepath.Join(home, "Library/Application Support"), macOSStores)...)
	}
	for variable := range strings.FieldsSeq(storeVariables) {
		stores = append(stores, filepath.SplitList(os.Getenv(variable))...)
	}
	toolConfigs := slices.Concat(joinEach(home, homeToolConfigs), joinEach(getConfigHome(), configToolConfigs))
	for _, registryConfig := range listRegistryConfigs() {
		toolConfigs = append(toolConfigs, registryConfig.paths...)
	}
	for _, path := range toolConfigs {
		if content := readFilePrefix(path); content != "" && credentialLinePattern().MatchString(content) {
			stores = append(stores, path)
		}
	}
	slices.Sort(stores)
	stores = slices.Compact(stores)
	return append(stores, listLinkedFiles(stores)...)
}

// joinEach joins dir with each of relativePaths, which white space separates.
func joinEach(dir, relativePaths string) []string {
	var joined []string
	for path := range strings.FieldsSeq(relativePaths) {
		joined = append(joined, filepath.Join(dir, path))
	}
	return joined
}

// listLinkedFiles returns the symbolic links to regular files that are directly in one of dirs.
// A dotfile manager creates such links, and their targets need to be hidden too.
func listLinkedFiles(dirs []string) []string {
	var links []string
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				links = append(links, path)
			}
		}
	}
	return links
}
