package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestFilterEnv_WithholdsSecretsAndServiceAddresses(t *testing.T) {
	const ordinary = "PATH=/bin KEYTIMEOUT=1 TOKENIZERS_PARALLELISM=false MAX_THINKING_TOKENS=8000 DATABASE_URL=postgres://localhost/app " +
		"GIT_CONFIG_KEY_0=gc.auto GIT_CONFIG_VALUE_0=0 NPM_TOKEN=dummy-value CI_API_KEY=dummy-value https_proxy=http://user:dummy-value@proxy"
	const secret = "GITHUB_TOKEN=dummy-value REDIS_URL=redis://app:dummy-value@host SSH_AUTH_SOCK=/socket TMUX=/socket GIT_ASKPASS=/helper"
	for _, test := range []struct{ name, env, expectedKept, expectedWithheld string }{
		{name: "ordinary and allowed", env: ordinary, expectedKept: ordinary},
		{name: "secret", env: secret, expectedWithheld: secret},
		{
			name: "registry", env: "PIP_INDEX_URL=https://user:dummy-value@mirror/simple",
			expectedKept: "PIP_INDEX_URL=https://mirror/simple", expectedWithheld: "PIP_INDEX_URL=https://user:dummy-value@mirror/simple",
		},
		{
			name: "git header", env: "GIT_CONFIG_VALUE_1=dummy-value GIT_CONFIG_KEY_1=http.extraHeader",
			expectedKept: "GIT_CONFIG_VALUE_1=nightlane.withheld GIT_CONFIG_KEY_1=nightlane.withheld",
		},
		{
			name: "git URL", env: "GIT_CONFIG_KEY_0=url.https://user:dummy-value@host/.insteadOf GIT_CONFIG_VALUE_0=https://host/",
			expectedKept: "GIT_CONFIG_KEY_0=nightlane.withheld GIT_CONFIG_VALUE_0=nightlane.withheld",
		},
	} {
		kept, withheld := (&Sandbox{allowedVariables: []string{"NPM_TOKEN", "CI_*"}}).FilterEnv(strings.Fields(test.env))
		if !slices.Equal(kept, strings.Fields(test.expectedKept)) || !slices.Equal(withheld, strings.Fields(test.expectedWithheld)) {
			t.Errorf("%s: kept = %q, withheld = %q", test.name, kept, withheld)
		}
	}
}
