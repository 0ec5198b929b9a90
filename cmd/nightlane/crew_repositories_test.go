package main_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/ledger"
)

// webhook records notifications on loopback, and rejects the first delivery attempt of each.
type webhook struct {
	mu        sync.Mutex
	attempted map[string]bool
	delivered map[string]string
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var e struct{ ID, Event, Time, Repository, Lane, Text string }
	body, _ := io.ReadAll(r.Body)
	h.mu.Lock()
	defer h.mu.Unlock()
	if json.Unmarshal(body, &e) != nil || e.Time == "" || e.Text == "" || !h.attempted[e.ID] {
		h.attempted[e.ID] = true
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_, item, _ := strings.Cut(e.Lane, "-")
	h.delivered[e.ID] = e.Repository + "/" + item + ":" + e.Event
}

func (h *webhook) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(slices.Sorted(maps.Values(h.delivered)), " ")
}

const crewItemCases = `
	base) echo base > base.txt; report_done Base ;;
	top) cat base.txt > top.txt; report_done Top ;;
	hopeless) write_step_file; report_failure No ;;
	left) echo left > README.md; wait_at_barrier left; report_done Left ;;
	right) if [ $N = 1 ]; then echo right > README.md; wait_at_barrier right; else echo "left and right" > README.md; fi; report_done Right ;;
	asks) write_step_file; if [ $N = 1 ]; then report_progress Begin '` + blockingQuestion + `'; else report_done End; fi ;;
	limited) write_step_file; is_first_call limit && emit_usage_limit 0; report_done Limited ;;`

const ghStubScript = `echo "$*" >> $SCRATCH/gh
case $2 in
create) cat >> $SCRATCH/bodies; echo "https://forge.test/pull/${3##*-}" ;;
view) case $4 in */docs) echo '{"state":"MERGED"}' ;; *) echo '{"state":"OPEN"}' ;; esac ;;
esac`

func TestCrew_CompletesBacklogsInTwoRepositories(t *testing.T) {
	app := newParallelEnv(t, buildItemScript(crewItemCases))
	app.SetReviewerScript(`emit_verdict approve Fine '"acceptance":[true]'`)
	app.StubProgram("gh", ghStubScript)
	hook := &webhook{attempted: map[string]bool{}, delivered: map[string]string{}}
	server := httptest.NewServer(hook)
	t.Cleanup(server.Close)
	app.WriteUserConfig(fmt.Sprintf("notify: {webhook: %q}\nverify: ['true']\n", server.URL+"/secret-path"))

	site := app.WithDir(filepath.Join(filepath.Dir(app.Repo), "site"))
	app.Git("clone", "--quiet", "--bare", ".", site.Repo+".git")
	app.Git("clone", "--quiet", site.Repo+".git", site.Repo)
	app.CommitConfig("land: merge")
	site.CommitConfig("land: pr")
	app.WriteFile(crewFile, "## Backlog\n\n- [ ] left\n- [ ] right\n- [ ] base\n- [ ] top (after: base)\n- [ ] hopeless\n- [ ] asks\n")
	site.WriteFile(crewFile, "## Backlog\n\n- [ ] limited\n- [ ] docs (accept: It reads well)\n")
	startCrew(t, app)
	startCrew(t, site)

	app.WaitForBarrier("left")
	app.WaitForBarrier("right")
	if err := syscall.Kill(getCrewStatus(t, app).PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	app.WaitUntil("the crew is dead", func() bool { return getCrewStatus(t, app).PID == 0 })
	app.ReleaseBarrier("left")
	app.WaitForState("left", "done")
	app.WithDir(app.Home).RunExpectingExit(0, "crew", "start", "--all")
	app.ReleaseBarrier("right")
	waitForBacklog(t, app, "left:landed right:landed base:landed top:landed hopeless:stuck asks:asking")
	waitForBacklog(t, site, "limited:done docs:done")
	assertContains(t, "pull requests", site.ReadFile(site.ScratchPath("bodies")), "- [x] `It reads well`", "`true`: exit 0", "Review: approved")
	assertEqual(t, "pushed branch", strings.Fields(site.Git("ls-remote", "origin", site.ShowLane("docs").Branch))[0], site.ShowLane("docs").Commits[0])

	// The gh stub reports one pull request as merged. A crew polls pull requests when it starts.
	site.RunExpectingExit(0, "crew", "stop")
	startCrew(t, site)
	app.RunExpectingExit(0, "answer", "asks", "A")
	waitForBacklog(t, site, "limited:done docs:landed")
	waitForBacklog(t, app, "left:landed right:landed base:landed top:landed hopeless:stuck asks:landed")
	app.WaitUntil("the items are checked off", func() bool {
		return strings.Count(app.ReadFile(crewFile), "[x]") == 5 && strings.Contains(site.ReadFile(crewFile), "[ ] limited\n- [x] docs")
	})
	assertEqual(t, "main", app.ReadFile("README.md")+app.ReadFile("top.txt"), "left and right\nbase\n")
	const expectedEvents = "repo/asks:landing repo/asks:question repo/base:landing repo/hopeless:stop repo/left:landing repo/right:landing repo/top:landing " +
		"site/docs:landing site/docs:stop site/limited:stop"
	app.WaitUntil("the webhook has received "+expectedEvents, func() bool { return hook.String() == expectedEvents })
	assertNotContains(t, "crew's log", app.ReadFile(".git/nightlane/crew/crew.log"), "secret-path")
	assertReportMatches(t, app, site)
}

// assertReportMatches compares report --all with the commits in git and with the agent's recorded calls.
func assertReportMatches(t *testing.T, envs ...*lanetest.Env) {
	t.Helper()
	var report struct {
		Usage        ledger.Usage
		Repositories []struct {
			Lanes []struct {
				Committed []struct{ Commit string }
			}
		}
	}
	env := envs[0]
	if err := json.Unmarshal([]byte(env.RunExpectingExit(0, "report", "--all", "--json").Stdout), &report); err != nil || len(report.Repositories) != len(envs) {
		t.Fatalf("%+v: %v", report, err)
	}
	// Every call costs $0.25, except the call that hit the usage limit.
	assertEqual(t, "night's cost", report.Usage.Cost.USD, 0.25*float64(len(env.ListCalls())-1))
	for i, repository := range report.Repositories {
		var reported []string
		for _, lane := range repository.Lanes {
			for _, it := range lane.Committed {
				reported = append(reported, it.Commit)
			}
		}
		committed := strings.Fields(envs[i].Git("rev-list", "--branches", "--grep=^Nightlane-Lane"))
		slices.Sort(reported)
		slices.Sort(committed)
		assertEqual(t, "commits", strings.Join(reported, " "), strings.Join(committed, " "))
	}
	assertEqual(t, "lanes", len(report.Repositories[0].Lanes)+len(report.Repositories[1].Lanes), 8)
}
