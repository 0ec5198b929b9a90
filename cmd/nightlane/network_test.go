package main_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/ledger"
)

// startGreetingServer starts a server on the machine's IPv4 loopback address that responds with greeting.
func startGreetingServer(t *testing.T, greeting string) (port string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, greeting) }))
	t.Cleanup(server.Close)
	return strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port)
}

// newNetworkEnv returns an Env with curl, or skips the test if the sandbox has no private network.
func newNetworkEnv(t *testing.T) *lanetest.Env {
	t.Helper()
	env := newParallelEnv(t, "")
	env.RequireNamespaces()
	linkProgramsOrSkip(t, env, "curl")
	return env
}

// runNetworkScript runs a lane whose agent runs script, and returns the script's output.
func runNetworkScript(t *testing.T, env *lanetest.Env, script string) string {
	t.Helper()
	env.SetAgentScript("{\n" + script + "\n} >$SCRATCH/output 2>&1; write_step_file; report_done Step")
	runLane(t, env, 0, "committed -> done:goal_met")
	return env.ReadFile(env.ScratchPath("output"))
}

// listDeniedHosts returns the denied hosts of lane 1, sorted and separated by spaces.
func listDeniedHosts(t *testing.T, env *lanetest.Env) string {
	t.Helper()
	var shown struct{ Denials []ledger.Denial }
	requireNoError(t, json.Unmarshal([]byte(env.RunExpectingExit(0, "show", "1", "--json").Stdout), &shown))
	var hosts []string
	for _, denial := range shown.Denials {
		if denial.Kind == ledger.DenialHost {
			hosts = append(hosts, denial.Target)
		}
	}
	slices.Sort(hosts)
	return strings.Join(hosts, " ")
}

func TestNetwork_AllowsOnlyConfiguredAndLockedHosts(t *testing.T) {
	env := newNetworkEnv(t)
	env.Vars = append(env.Vars, "HTTP_PROXY=http://user:proxy-password@127.0.0.1:"+startGreetingServer(t, "upstream"))
	env.WriteUserConfig("sandbox: {allow_hosts: ['HTTP://Listed.invalid/path']}\n")
	env.WriteFile("package-lock.json", `{"resolved": "http://locked.invalid/a.tgz", "funding": {"url": "http://funding.invalid"}}`)
	env.CommitAll("Add a lock file")
	output := runNetworkScript(t, env, `echo '{"resolved": "http://edited.invalid/a.tgz"}' >package-lock.json
		for host in listed locked funding edited; do echo "$host: $(curl -sS http://$host.invalid/)"; done; env`)
	assertContains(t, "output", output, "listed: upstream", "locked: upstream",
		"edited: nightlane: the sandbox denies connections to edited.invalid", "sandbox.allow_hosts")
	assertNotContains(t, "output", output, "proxy-password")
	assertEqual(t, "denied hosts", listDeniedHosts(t, env), "edited.invalid funding.invalid")
}

func TestNetwork_ForwardsListedLoopbackPorts(t *testing.T) {
	env := newNetworkEnv(t)
	databasePort, modelPort := startGreetingServer(t, "database"), startGreetingServer(t, "model")
	// 19780 is the proxy's default port, and nothing connects to it here.
	env.WriteUserConfig("sandbox: {allow_hosts: ['localhost:" + databasePort + "', 'localhost:19780']}\n")
	env.Vars = append(env.Vars, "ANTHROPIC_BASE_URL=http://127.0.0.1:"+modelPort, "DATABASE_PORT="+databasePort)
	output := runNetworkScript(t, env, `echo "IPv4: $(curl -sS http://127.0.0.1:$DATABASE_PORT)"
		echo "IPv6: $(curl -sS --noproxy '*' "http://[::1]:$DATABASE_PORT")"
		echo "proxied: $(curl -sS --noproxy '' http://localhost:$DATABASE_PORT)"
		echo "endpoint: $(curl -sS $ANTHROPIC_BASE_URL) $HTTP_PROXY"`)
	assertContains(t, "output", output, "IPv4: database", "proxied: database", "endpoint: model http://127.0.0.1:19779")
	if listener, err := net.Listen("tcp", "[::1]:0"); err == nil {
		listener.Close()
		assertContains(t, "output", output, "IPv6: database")
	}
	assertEqual(t, "denied hosts", listDeniedHosts(t, env), "")
}

func TestNetwork_ReportsRefusedPortOnlyIfMachineServesIt(t *testing.T) {
	env := newNetworkEnv(t)
	installPython(t, env)
	deniedPort, ownPort := startGreetingServer(t, "database"), startGreetingServer(t, "the user's development server")
	env.Vars = append(env.Vars, "DENIED_PORT="+deniedPort, "OWN_PORT="+ownPort)
	output := runNetworkScript(t, env, `python3 - <<'END'
import os, socket
def connect(variable):
    with socket.socket() as client:
        return os.strerror(client.connect_ex(("127.0.0.1", int(os.environ[variable]))))
# These resets exceed the receive buffer of a raw socket.
for attempt in range(2000):
    connect("OWN_PORT")
with socket.create_server(("127.0.0.1", int(os.environ["OWN_PORT"]))):
    connect("OWN_PORT")
connect("OWN_PORT")
connect("NIGHTLANE_PORT")
print(connect("DENIED_PORT"))
END`)
	assertEqual(t, "output", output, "Connection refused\n")
	assertEqual(t, "denied hosts", listDeniedHosts(t, env), "localhost:"+deniedPort)
}

func TestNetwork_OpenReachesMachineLoopback(t *testing.T) {
	env := newNetworkEnv(t)
	env.WriteUserConfig("sandbox: {network: open}\n")
	output := runNetworkScript(t, env, "curl -sS http://127.0.0.1:"+startGreetingServer(t, "database")+`; echo "proxy: $HTTP_PROXY"`)
	assertEqual(t, "output", output, "database\nproxy: \n")
}

func TestNetwork_InvalidHostNamesKeyAndRemedy(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteUserConfig("sandbox: {allow_hosts: ['*']}\n")
	assertContains(t, "error", env.RunExpectingExit(2, "run", "Trim it").Stderr, "sandbox.allow_hosts", "set sandbox.network to open")
}
