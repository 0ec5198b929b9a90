package agent

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// The model and sign-in hosts of the providers, and their variables. White space separates the values.
const (
	anthropicHosts = "api.anthropic.com console.anthropic.com platform.claude.com claude.ai"
	openAIHosts    = "api.openai.com auth.openai.com chatgpt.com"
	geminiHosts    = "generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com www.googleapis.com"
	copilotHosts   = "*.githubcopilot.com api.github.com"
	otherHosts     = `openrouter.ai api.groq.com api.mistral.ai api.x.ai api.deepseek.com api.cerebras.ai api.together.xyz
		api.fireworks.ai api.moonshot.ai api.kimi.com api.z.ai api.minimax.io ai-gateway.vercel.sh`
	providerVariables = `ANTHROPIC_* OPENAI_* AZURE_OPENAI_* GEMINI_* GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_* GROQ_*
		MISTRAL_* XAI_* DEEPSEEK_* CEREBRAS_* TOGETHER_* FIREWORKS_* MOONSHOT_* KIMI_* ZAI_* ZHIPU_* MINIMAX_* DASHSCOPE_*
		AI_GATEWAY_* OLLAMA_* LITELLM_* AWS_BEARER_TOKEN_BEDROCK`
)

var (
	// baseURLPattern matches a base URL in JSON, TOML, an env file or an argument.
	baseURLPattern = text.LazyRegexp(`(?i)(?:base[_-]?url|api[_-]base)["']?\s*[=:\n]\s*["']?(https?://[^\s"',}]+)`)
	// keyVariablePattern matches the name of a provider's key variable in the config of Codex, OpenCode or Pi.
	keyVariablePattern = text.LazyRegexp(`(?:env_key\s*=\s*["']?|"apiKey"\s*:\s*"(?:\{env:|\$\{?)?)([A-Z][A-Z0-9_]*)\b`)
	// The cloud patterns match the selection of a provider or of a model, such as "amazon-bedrock/model".
	bedrockPattern   = text.LazyRegexp(`\bamazon-bedrock\b`)
	vertexPattern    = text.LazyRegexp(`\bgoogle-vertex\b`)
	awsRegionPattern = text.LazyRegexp(`\b[a-z]{2}(?:-gov)?-[a-z]+-\d\b`)
)

// isEndpointVariable reports whether a provider variable called name contains the URL of a server.
func isEndpointVariable(name string) bool {
	return strings.HasSuffix(name, "_URL") || strings.HasSuffix(name, "_ENDPOINT") || strings.HasSuffix(name, "_API_BASE") ||
		strings.HasPrefix(name, "AWS_ENDPOINT_URL_") || name == "OLLAMA_HOST"
}

// addAllProviders adds the variables and hosts of the model providers, for a CLI that may use any of them.
// It does not add the credentials of a cloud account, which grant more than access to models.
func addAllProviders(r *requirements) {
	r.Variables = append(r.Variables, strings.Fields(providerVariables)...)
	for _, hosts := range []string{anthropicHosts, openAIHosts, geminiHosts, otherHosts} {
		r.Endpoints = append(r.Endpoints, strings.Fields(hosts)...)
	}
}

// addConfiguredProviders adds the base URLs, key variables and clouds that the user's config or arguments name.
func addConfiguredProviders(r *requirements, configText string) {
	if strings.Trim(configText, "{} \n") == "" {
		return
	}
	for _, match := range baseURLPattern().FindAllStringSubmatch(configText, -1) {
		r.Endpoints = append(r.Endpoints, match[1])
	}
	for _, match := range keyVariablePattern().FindAllStringSubmatch(configText, -1) {
		r.Variables = append(r.Variables, match[1])
	}
	if bedrockPattern().MatchString(configText) {
		addAWS(r, os.Getenv)
	}
	if vertexPattern().MatchString(configText) {
		addGoogleCloud(r, os.Getenv)
	}
}

// addCopilotSignIn adds the hosts of GitHub Copilot if the sign-in file at authPath has an entry for it.
func addCopilotSignIn(r *requirements, authPath string) {
	if strings.Contains(readFiles(authPath), `"github-copilot"`) {
		r.Endpoints = append(r.Endpoints, strings.Fields(copilotHosts)...)
	}
}

// addAWS adds what Amazon Bedrock needs. getVariable returns the value that the CLI sees for a variable.
func addAWS(r *requirements, getVariable func(string) string) {
	r.Variables = append(r.Variables, "AWS_BEARER_TOKEN_BEDROCK", "AWS_ENDPOINT_URL*")
	regionSources := "us-east-1 " + getVariable("AWS_REGION") + " " + getVariable("AWS_DEFAULT_REGION") + " " +
		readFiles(resolveDir("AWS_CONFIG_FILE", ".aws/config"))
	for _, region := range awsRegionPattern().FindAllString(regionSources, -1) {
		for _, service := range []string{"bedrock", "bedrock-runtime", "sts", "oidc", "portal.sso"} {
			r.Endpoints = append(r.Endpoints, service+"."+region+".amazonaws.com")
		}
	}
	// A Bedrock API key replaces the credentials of the account.
	if getVariable("AWS_BEARER_TOKEN_BEDROCK") != "" {
		return
	}
	r.Variables = append(r.Variables, "AWS_*")
	r.Endpoints = append(r.Endpoints, "sts.amazonaws.com")
	r.Readable = append(r.Readable, joinHomeDir(".aws"), getVariable("AWS_SHARED_CREDENTIALS_FILE"), getVariable("AWS_WEB_IDENTITY_TOKEN_FILE"))
	r.TokenCaches = append(r.TokenCaches, joinNames(joinHomeDir(".aws"), "sso/cache cli/cache")...)
}

// addGoogleCloud adds what Vertex AI needs. getVariable returns the value that the CLI sees for a variable.
func addGoogleCloud(r *requirements, getVariable func(string) string) {
	r.Variables = append(r.Variables, "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GOOGLE_API_KEY")
	r.Readable = append(r.Readable, getVariable("GOOGLE_APPLICATION_CREDENTIALS"),
		filepath.Join(resolveDir("CLOUDSDK_CONFIG", ".config/gcloud"), "application_default_credentials.json"))
	services := []string{"aiplatform", "us-east5-aiplatform", "us-central1-aiplatform", "oauth2", "sts", "iamcredentials", "www"}
	for _, variable := range []string{"CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION", "VERTEX_LOCATION"} {
		if region := getVariable(variable); region != "" {
			services = append(services, region+"-aiplatform")
		}
	}
	for _, service := range services {
		r.Endpoints = append(r.Endpoints, service+".googleapis.com")
	}
}

// addAzure adds what Microsoft Foundry needs.
func addAzure(r *requirements) {
	r.Endpoints = append(r.Endpoints, "*.services.ai.azure.com")
	// An API key replaces the credentials of the account.
	if os.Getenv("ANTHROPIC_FOUNDRY_API_KEY") != "" {
		return
	}
	r.Variables = append(r.Variables, "AZURE_*")
	r.TokenCaches = append(r.TokenCaches, resolveDir("AZURE_CONFIG_DIR", ".azure"))
	r.Endpoints = append(r.Endpoints, "login.microsoftonline.com")
}
