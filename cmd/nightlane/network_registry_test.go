package main_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
)

const registryHost = "registry.invalid"

func buildZip(t *testing.T, contentByPath map[string]string) string {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for path, content := range contentByPath {
		file, err := archive.Create(path)
		requireNoError(t, err)
		fmt.Fprint(file, content)
	}
	requireNoError(t, archive.Close())
	return buffer.String()
}

func buildNpmTarball(t *testing.T) string {
	t.Helper()
	const manifest = `{"name": "sample", "version": "1.0.0"}`
	var buffer bytes.Buffer
	compressor := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(compressor)
	requireNoError(t, archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(manifest))}))
	fmt.Fprint(archive, manifest)
	requireNoError(t, archive.Close())
	requireNoError(t, compressor.Close())
	return buffer.String()
}

// newRegistryHandler serves one package called sample to each of npm, pip and go.
func newRegistryHandler(t *testing.T) http.HandlerFunc {
	t.Helper()
	const goModule = "module go.invalid/sample\n"
	contentByPath := map[string]string{
		"/sample": `{"name": "sample", "dist-tags": {"latest": "1.0.0"},
			"versions": {"1.0.0": {"name": "sample", "version": "1.0.0", "dist": {"tarball": "https://registry.npmjs.org/sample.tgz"}}}}`,
		"/sample.tgz":     buildNpmTarball(t),
		"/simple/sample/": `<!DOCTYPE html><a href="/sample-1.0-py3-none-any.whl">sample</a>`,
		"/sample-1.0-py3-none-any.whl": buildZip(t, map[string]string{
			"sample.py":                     "",
			"sample-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n",
			"sample-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"sample-1.0.dist-info/RECORD":   "",
		}),
		"/go.invalid/sample/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"/go.invalid/sample/@v/v1.0.0.mod":  goModule,
		"/go.invalid/sample/@v/v1.0.0.zip":  buildZip(t, map[string]string{"go.invalid/sample@v1.0.0/go.mod": goModule}),
	}
	return func(w http.ResponseWriter, r *http.Request) {
		content, ok := contentByPath[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, content)
	}
}

// startTLSRegistry serves handler as registryHost, which is reachable only through the user's proxy in env.
func startTLSRegistry(t *testing.T, env *lanetest.Env, handler http.Handler) (registryURL string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	requireNoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: registryHost}, DNSNames: []string{registryHost}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	requireNoError(t, err)
	registry := httptest.NewUnstartedServer(handler)
	registry.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	registry.StartTLS()
	t.Cleanup(registry.Close)

	userProxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, err := net.Dial("tcp", registry.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		if r.Method != http.MethodConnect || r.Host != registryHost+":443" || r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}))
	t.Cleanup(userProxy.Close)

	certificatePath := env.Home + "/registry.crt"
	env.WriteFile(certificatePath, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	env.Vars = append(env.Vars, "HTTPS_PROXY=http://user:dummy@"+userProxy.Listener.Addr().String(),
		"SSL_CERT_FILE="+certificatePath, "NODE_EXTRA_CA_CERTS="+certificatePath, "PIP_CERT="+certificatePath)
	return "https://" + registryHost
}

// packageManager installs the package sample from the registry that a user-level config file names.
type packageManager struct {
	install func(t *testing.T, env *lanetest.Env)
	// configFormat is the content of configPath, with %s for the registry's URL.
	configPath, configFormat string
	command                  string
}

func listPackageManagers() map[string]packageManager {
	return map[string]packageManager{
		"npm": {
			install: func(t *testing.T, env *lanetest.Env) { linkProgramsOrSkip(t, env, "node", "npm") },
			// npm replaces the public registry in a tarball's URL with the configured one.
			configPath: ".npmrc", configFormat: "registry=%s/\nupdate-notifier=false\naudit=false\nfetch-retries=0\n",
			command: "npm install --prefix $TMPDIR/project sample && test -f $TMPDIR/project/node_modules/sample/package.json",
		},
		"pip": {
			install: func(t *testing.T, env *lanetest.Env) {
				installPython(t, env)
				if err := env.Program(env.Bin+"/python3", "-c", "import pip").Run(); err != nil {
					t.Skip("pip is not installed: ", err)
				}
			},
			configPath: ".config/pip/pip.conf", configFormat: "[global]\nindex-url = %s/simple\nretries = 0\ndisable-pip-version-check = true\n",
			command: "python3 -m pip install --target $TMPDIR/packages sample && test -f $TMPDIR/packages/sample.py",
		},
		"go": {
			install: func(t *testing.T, env *lanetest.Env) {
				goRoot, err := exec.Command("go", "env", "GOROOT").Output()
				requireNoError(t, err)
				env.StubProgram("go", `exec '`+strings.TrimSpace(string(goRoot))+`/bin/go' "$@"`)
				env.WriteFile(env.Home+"/.config/go/telemetry/mode", "off")
			},
			configPath: ".config/go/env", configFormat: "GOPROXY=%s\nGOSUMDB=off\nGOFLAGS=-modcacherw\n",
			command: "go mod download go.invalid/sample@v1.0.0 && test -f ~/go/pkg/mod/go.invalid/sample@v1.0.0/go.mod",
		},
	}
}

func TestNetwork_PackageManagersInstallFromUserMirror(t *testing.T) {
	for name, manager := range listPackageManagers() {
		for _, transport := range []string{"forwarded port", "TLS tunnel"} {
			t.Run(name+" through a "+transport, func(t *testing.T) {
				env := newNetworkEnv(t)
				manager.install(t, env)
				var registryURL string
				if transport == "TLS tunnel" {
					registryURL = startTLSRegistry(t, env, newRegistryHandler(t))
				} else {
					registry := httptest.NewServer(newRegistryHandler(t))
					t.Cleanup(registry.Close)
					registryURL = registry.URL
				}
				env.WriteFile(env.Home+"/"+manager.configPath, fmt.Sprintf(manager.configFormat, registryURL))
				assertContains(t, "output", runNetworkScript(t, env, manager.command+`; echo "exit status $?"`), "exit status 0")
				assertEqual(t, "denied hosts", listDeniedHosts(t, env), "")
			})
		}
	}
}
