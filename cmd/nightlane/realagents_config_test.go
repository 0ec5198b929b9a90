//go:build realagents

package main_test

import "fmt"

// With an explicit model, Gemini CLI makes no routing call.
const geminiSettings = `{"security":{"auth":{"selectedType":"gemini-api-key"}},"model":{"name":"gemini-2.5-pro"},
"general":{"enableAutoUpdate":false},"privacy":{"usageStatisticsEnabled":false},"telemetry":{"enabled":false}}`

// Without the title agent, every request to the model is a step of the conversation.
const opencodeConfig = `{"$schema":"https://opencode.ai/config.json","autoupdate":false,"share":"disabled","model":"scripted/m1","agent":{"title":{"disable":true}},
"provider":{"scripted":{"npm":"@ai-sdk/anthropic","options":{"baseURL":"%s/opencode/v1","apiKey":"dummy"},
"models":{"m1":{"limit":{"context":200000,"output":8000},"cost":{"input":3,"output":15,"cache_read":0.3,"cache_write":3.75}}}}}}`

func (env realAgentEnv) configureGemini() {
	env.Vars = append(env.Vars, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+env.model.URL)
	env.WriteFile(env.Home+"/.gemini/settings.json", geminiSettings)
}

func (env realAgentEnv) configureOpenCode() {
	env.Vars = append(env.Vars, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true")
	env.WriteFile(env.Home+"/.config/opencode/opencode.json", fmt.Sprintf(opencodeConfig, env.model.URL))
}
