package github

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// AppDraft is a GitHub App to be created.
type AppDraft struct {
	// URL is the server's web address, and Owner the user or organisation that has the repositories.
	URL, Owner string
	// WebhookURL is empty for a bot that only polls.
	WebhookURL string
}

// App is a GitHub App that was just created. GitHub never shows its secrets again.
type App struct {
	ID                        int64
	PrivateKey, WebhookSecret string
	// InstallURL is the page on which its owner gives it repositories.
	InstallURL string
}

//go:embed manifest.html
var manifestPage string

// CreateApp runs GitHub's manifest flow. It serves a page on loopback, has show send a person there,
// and waits until their browser comes back from GitHub.
func CreateApp(ctx context.Context, draft AppDraft, show func(pageURL string)) (App, error) {
	site, err := siteAt(draft.URL)
	if err != nil {
		return App{}, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return App{}, err
	}
	// With the state in the path, only the person who was shown it can bring a code.
	local, state := "http://"+listener.Addr().String(), rand.Text()
	codes := make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+state, func(w http.ResponseWriter, _ *http.Request) {
		_ = template.Must(template.New("").Parse(manifestPage)).Execute(w, map[string]string{ // it fails only if the browser has gone
			"Site": site.web.String(), "Owner": draft.Owner, "State": state, "Manifest": draft.manifest(site, local+"/created"),
		})
	})
	mux.HandleFunc("GET /created", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("state") != state || r.FormValue("code") == "" {
			http.Error(w, "This is not the answer that wavestack init waits for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "The App is created. Go back to the terminal.")
		select {
		case codes <- r.FormValue("code"):
		default: // the page was loaded again
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends only through Shutdown
	defer func() { _ = server.Shutdown(ctx) }()

	show(local + "/" + state)
	select {
	case code := <-codes:
		return site.redeem(ctx, code)
	case <-time.After(time.Hour): // as long as GitHub allows
		return App{}, errors.New("no App was created within an hour")
	case <-ctx.Done():
		return App{}, context.Cause(ctx)
	}
}

func (d AppDraft) manifest(site site, redirectURL string) string {
	type hook struct {
		URL string `json:"url"`
	}
	m := struct {
		Name        string            `json:"name"`
		URL         string            `json:"url"`
		RedirectURL string            `json:"redirect_url"`
		Public      bool              `json:"public"`
		Permissions map[string]string `json:"default_permissions"`
		// GitHub refuses events with no webhook.
		Hook   hook     `json:"hook_attributes,omitzero"`
		Events []string `json:"default_events,omitempty"`
	}{
		Name: fmt.Sprintf("wavestack-%.24s", d.Owner), // a name is unique on the server, and at most 34 characters long
		URL:  site.web.JoinPath(d.Owner).String(), RedirectURL: redirectURL, Permissions: appPermissions, Hook: hook{d.WebhookURL},
	}
	if d.WebhookURL != "" {
		m.Events = slices.DeleteFunc(slices.Sorted(maps.Keys(actions)), func(event string) bool {
			return event == "issue_dependencies" && site.web.Host != "github.com" // an older server would refuse the whole manifest
		})
	}
	text, _ := json.Marshal(m) // it holds only text
	return string(text)
}

// redeem trades the flow's code for the App. The call needs no login.
func (s site) redeem(ctx context.Context, code string) (App, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	created, _, err := (&Forge{site: s}).client(http.DefaultTransport).Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	if err != nil {
		return App{}, explain("fetch the new App's key", err)
	}
	return App{created.GetID(), created.GetPEM(), created.GetWebhookSecret(), created.GetHTMLURL() + "/installations/new"}, nil
}
