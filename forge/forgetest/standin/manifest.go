package standin

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"sync/atomic"
)

// Manifest is what a browser has asked GitHub to make an App from.
type Manifest struct {
	URL         string
	RedirectURL string                `json:"redirect_url"`
	Hook        *struct{ URL string } `json:"hook_attributes"`
	Events      []string              `json:"default_events"`
	Permissions map[string]string     `json:"default_permissions"`
	Public      bool
}

// OfferApp plays the manifest flow once, for a person who agrees at once. The App that comes of it is
// the server's own, with this secret if it has a webhook. It takes the place of any Intercept.
func (s *Server) OfferApp(webhookSecret string) *atomic.Pointer[Manifest] {
	code, asked := rand.Text(), new(atomic.Pointer[Manifest])
	register := func(w http.ResponseWriter, r *http.Request) {
		m := new(Manifest)
		if err := json.Unmarshal([]byte(r.PostFormValue("manifest")), m); err != nil || m.URL == "" || (len(m.Events) > 0 && m.Hook == nil) {
			s.fault("the manifest is not valid: %s", r.PostFormValue("manifest"))
		}
		asked.Store(m)
		http.Redirect(w, r, m.RedirectURL+"?"+url.Values{"code": {code}, "state": {r.URL.Query().Get("state")}}.Encode(), http.StatusFound)
	}
	convert := func(w http.ResponseWriter, _ *http.Request) {
		app := s.appView()
		app["pem"], app["webhook_secret"] = string(s.AppKey), nil
		if asked.Load().Hook != nil {
			app["webhook_secret"] = webhookSecret
		}
		operation, err := s.description.operation(http.MethodPost, "/app-manifests/{code}/conversions")
		var body []byte
		if err == nil {
			body, err = encodeReply(operation, created(app))
		}
		if err != nil {
			s.fault("convert the manifest: %s", brief(err))
		}
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write(body)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /settings/apps/new", register)
	mux.HandleFunc("POST /organizations/{name}/settings/apps/new", register)
	mux.HandleFunc("POST /api/v3/app-manifests/"+code+"/conversions", convert)
	mux.HandleFunc("/", s.dispatch)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { mux.ServeHTTP(w, r) })
	return asked
}
