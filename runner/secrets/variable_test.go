package secrets

import (
	"strings"
	"testing"
)

func TestIsSecretVariable_JudgesWordsAndURLs(t *testing.T) {
	secretEntries := `AWS_SECRET_ACCESS_KEY=v AWS_ACCESS_KEY_ID=v GITHUB_TOKEN=v PGPASSWORD=v MYSQL_PWD=v DB_PASS=v OPENAI_APIKEY=v
		npm_config__authToken=v GOOGLE_APPLICATION_CREDENTIALS=v SECRET_KEY_BASE=v GH_PAT=v SLACK_WEBHOOK_URL=v API_KEY2=v
		DATABASE_URL=postgres://app:v@db/app REDIS_URL=redis://:v@cache:6379`
	otherEntries := `GIT_CONFIG_KEY_0=v KEYTIMEOUT=20 TOKENIZERS_PARALLELISM=v MAX_THINKING_TOKENS=8000 PWD=/a OLDPWD=/a PATH=/bin
		KEYBOARD=us MONKEY=v TOKEN_TTL=60 PASSWORD_STORE_DIR=/a STRIPE_PUBLIC_KEY=v GIT_AUTHOR_NAME=v AUTH_DOMAIN=v GITHUB_TOKEN=
		USE_TOKEN=true DATABASE_URL=postgres://app@db:5432/app URL=http://host:80/a@b =v`
	for entries, expected := range map[string]bool{secretEntries: true, otherEntries: false} {
		for entry := range strings.FieldsSeq(entries) {
			name, value, _ := strings.Cut(entry, "=")
			if actual := IsSecretVariable(name, value); actual != expected {
				t.Errorf("IsSecretVariable(%q, %q) = %v, expected %v", name, value, actual, expected)
			}
		}
	}
}
