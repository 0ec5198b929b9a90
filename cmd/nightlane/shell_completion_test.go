package main_test

import (
	"strings"
	"testing"
)

func TestShellCompletion_SuggestsArguments(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Last '`+languageQuestion+`'`)
	env.RunExpectingExit(0, "run", "Trim it")
	env.SetAgentScript(`write_step_file; report_done Last`)
	env.RunExpectingExit(0, "run", "精简代码")
	// The last word is the one being completed. The output ends in :4 if file name completion is disabled, and
	// otherwise in :0.
	for line, expected := range map[string]string{
		"show ":                      "1-trim-it 2-精简代码 :4",
		"land 2":                     "2-精简代码 :4",
		"show 1 ":                    ":4",
		"stop 1-trim-it ":            "2-精简代码 :4",
		"run --after 1":              "1-trim-it :4",
		"pick ":                      "1:1 2:1 :4",
		"rewind 1 ":                  "1 :4",
		"resume 1 --max-iterations ": ":4",
		"answer ":                    "1.1 :4",
		"answer 1.1 ":                "A B :4",
		"land 1 --onto m":            "main :4",
		"run --base nightlane/1":     "nightlane/1-trim-it :4",
		"run --agent cl":             "claude :4",
		"run --land ":                "manual merge pr :4",
		"run --file ":                ":0",
		"help rew":                   "rewind :4",
	} {
		out := env.RunExpectingExit(0, append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...).Stdout
		assertEqual(t, line, strings.Join(strings.Fields(out), " "), expected)
	}
	assertEqual(t, "outside a repository", env.WithDir(env.Home).RunExpectingExit(0, "__complete", "show", "").Stdout, ":4\n")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		assertContains(t, "script", env.RunExpectingExit(0, "completion", shell).Stdout, shell+" completion", "__complete")
	}
}
