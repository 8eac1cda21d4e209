package sandbox_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"wavestack/internal/sandbox"
)

// fetchIfAsked makes the test binary an HTTP client, so that the tests need no curl:
//
//	fetch URL [PROXY [HEADER VALUE]]
func fetchIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != "fetch" {
		return
	}
	var args [4]string
	copy(args[:], os.Args[2:])
	if err := fetch(args[0], args[1], args[2], args[3]); err != nil {
		fmt.Println("error:", err)
	}
	os.Exit(0)
}

func fetch(target, proxy, header, value string) error {
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	if proxy != "" { // named outright, because Go never takes a loopback address through the environment's proxy
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	}
	req, err := http.NewRequest(http.MethodGet, target, nil)
	if err != nil {
		return err
	}
	if header != "" {
		req.Header.Set(header, value)
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	fmt.Print(resp.StatusCode, resp.Header.Values("X-Should-Retry"), " ")
	_, err = io.Copy(os.Stdout, resp.Body)
	return err
}

// withFetch gives a command the client as "$1", and the address as "$2".
func withFetch(t *testing.T, c sandbox.Command, address string) sandbox.Command {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	c.Shown, c.Args = []string{self}, []string{self, address}
	return c
}

// server answers with the path that it was asked for, and counts its requests.
type server struct {
	*httptest.Server
	requests atomic.Int32
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server) *server {
	t.Helper()
	s := &server{}
	s.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		fmt.Fprint(w, r.URL.Path)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) host() string { return s.Listener.Addr().String() }

func TestTheHostsLoopbackIsOutOfReachButForListedServers(t *testing.T) {
	registry, other, options := serve(t, httptest.NewServer), serve(t, httptest.NewServer), contained(t)
	options.Hosts = []string{registry.host()}
	box := newBox(t, options)
	for server, network := range map[*server]bool{registry: false, other: true} {
		out, err := shell(t, box, withFetch(t, sandbox.Command{Network: network}, server.URL), `"$1" fetch "$2"`)
		check(t, err)
		if !strings.Contains(out, "connection refused") || server.requests.Load() != 0 {
			t.Errorf("with Network %t: %s", network, out)
		}
	}
	expect(t, box, withFetch(t, sandbox.Command{Network: true}, registry.URL), `"$1" fetch "$2/package"`, "200 [] /package")
	expect(t, box, sandbox.Command{}, `echo "$http_proxy$HTTPS_PROXY"`, "")
}

func TestTheProxyLetsThroughOnlyTheAllowedHosts(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		for refusal, start := range map[string]func(http.Handler) *httptest.Server{
			"is not among the server's allowed_hosts": httptest.NewServer, "Forbidden": httptest.NewTLSServer,
		} {
			allowed, other := serve(t, start), serve(t, start)
			// A host alone opens only the web's ports.
			options.Hosts = []string{allowed.host(), "127.0.0.1"}
			box := newBox(t, options)
			const script = `"$1" fetch "$2/package" "$https_proxy"`
			expect(t, box, withFetch(t, sandbox.Command{Network: true}, allowed.URL), script, "200 [] /package")

			out, err := shell(t, box, withFetch(t, sandbox.Command{Network: true}, other.URL), script)
			check(t, err)
			if !strings.Contains(out, refusal) || other.requests.Load() != 0 {
				t.Errorf("%s gave %q after %d requests", other.URL, out, other.requests.Load())
			}
			if got := box.Refused(); !slices.Equal(got, []string{other.host()}) {
				t.Errorf("the refused hosts are %q", got)
			}
		}
	})
}

func TestYarnAndJavaAreToldOfTheProxy(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		options.Env = map[string]string{"JAVA_TOOL_OPTIONS": "-Xmx1g"}
		const script = `test "$YARN_HTTPS_PROXY" = "$https_proxy"; echo " $JAVA_TOOL_OPTIONS " | grep -c " -Dhttps.proxyPort=${https_proxy##*:} .* -Xmx1g "`
		expect(t, newBox(t, options), sandbox.Command{Network: true}, script, "1")
	})
}

const modelKey = "the-real-key"

// newModel starts an API that answers only to modelKey, and returns a command that may use it with this key.
func newModel(t *testing.T, key string) sandbox.Command {
	t.Helper()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != modelKey && r.Header.Get("Authorization") != "Bearer "+modelKey {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.URL.RequestURI())
	}))
	t.Cleanup(api.Close)
	address, err := url.Parse(api.URL + "/base")
	check(t, err)
	model := &sandbox.Model{URL: address, Key: key, URLVariable: "MODEL_URL", KeyVariable: "MODEL_KEY"}
	return withFetch(t, sandbox.Command{Network: true, Model: model}, "")
}

const askModel = `"$1" fetch "$MODEL_URL/v1?beta=true" "" X-Api-Key "$MODEL_KEY"`

func TestTheProxySwapsInTheModelsKey(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		box, c := newBox(t, options), newModel(t, modelKey)
		expect(t, box, c, askModel, "200 [] /base/v1?beta=true")
		expect(t, box, c, `"$1" fetch "$MODEL_URL/v1" "$http_proxy" Authorization "Bearer $MODEL_KEY"`, "200 [] /base/v1")
	})
}

func TestNoProcessInTheSandboxHoldsTheModelsKey(t *testing.T) {
	out, err := shell(t, newBox(t, contained(t)), newModel(t, modelKey), `cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline || true`)
	check(t, err)
	if strings.Contains(out, modelKey) || !strings.Contains(out, "MODEL_KEY=wavestack-") {
		t.Errorf("got %q", out)
	}
}

func TestTheModelIsClosedToOtherCommands(t *testing.T) {
	const refusal = "403 [] wavestack: this command has no access to a model"
	box, c := newBox(t, contained(t)), newModel(t, modelKey)
	expect(t, box, c, `echo "$MODEL_KEY" >old-key`, "")
	const askWithOldKey = `"$1" fetch "$http_proxy/v1" "" X-Api-Key "$(cat old-key)"`
	expect(t, box, c, askWithOldKey, refusal)
	c.Model = nil
	expect(t, box, c, askWithOldKey, refusal)
}
