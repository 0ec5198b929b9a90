package main_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestFault31_AuthFailureInSeveralLanesNotifiesOnce(t *testing.T) {
	env := newParallelEnv(t, `emit_auth_error`)
	env.WriteUserConfig(fmt.Sprintf("notify: {command: 'cat >> %s'}", env.ScratchPath("notifications")))
	env.RunExpectingExit(1, "run", "One")
	env.RunExpectingExit(1, "run", "Two")
	env.WaitUntil("the deliveries have ended", func() bool { return len(env.ListProcesses()) == 0 })
	assertEqual(t, "notifications", strings.Count(env.ReadFile(env.ScratchPath("notifications")), "\n"), 1)
	assertContains(t, "notification", env.ReadFile(env.ScratchPath("notifications")), `"event":"stop"`, "sign in")
}

func TestFault31_AuthFailureDuringPlanningNotifiesOnce(t *testing.T) {
	env := newParallelEnv(t, `emit_auth_error`)
	env.CommitConfig("crew: {plan: true}")
	env.WriteUserConfig(fmt.Sprintf("notify: {command: 'cat >> %s'}", env.ScratchPath("notifications")))
	env.WriteFile(crewFile, "- [ ] one\n- [ ] two\n")
	env.RunExpectingExit(1, "crew", "run")
	env.WaitUntil("the deliveries have ended", func() bool { return len(env.ListProcesses()) == 0 })
	assertEqual(t, "notifications", strings.Count(env.ReadFile(env.ScratchPath("notifications")), "\n"), 1)
}

func TestNotify_AgentTextCannotSuppressFailure(t *testing.T) {
	env := newParallelEnv(t, `report_failure "Tried; landed on a dead end"`)
	env.WriteUserConfig(fmt.Sprintf("notify: {command: 'cat >> %s'}", env.ScratchPath("notifications")))
	env.RunExpectingExit(1, "run", "One", "--max-failures", "1")
	env.WaitUntil("the deliveries have ended", func() bool { return len(env.ListProcesses()) == 0 })
	assertContains(t, "notification", env.ReadFile(env.ScratchPath("notifications")), `"event":"stop"`, "dead end")
}
