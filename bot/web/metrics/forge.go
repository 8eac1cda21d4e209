package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Transport measures the requests to the forge that has this name in the settings.
func (m *Metrics) Transport(forge string) http.RoundTripper {
	return promhttp.RoundTripperFunc(func(req *http.Request) (*http.Response, error) {
		began, code := time.Now(), "none"
		resp, err := http.DefaultTransport.RoundTrip(req)
		if err == nil {
			code = strconv.Itoa(resp.StatusCode)
			m.requestSeconds.WithLabelValues(forge).Observe(time.Since(began).Seconds())
			m.readLimit(forge, resp.Header)
		}
		m.requests.WithLabelValues(forge, req.Method, code).Inc()
		return resp, err
	})
}

// readLimit finds nothing in Gitea's answers, which has no rate limit.
func (m *Metrics) readLimit(forge string, header http.Header) {
	resource := header.Get("X-Ratelimit-Resource")
	switch resource {
	case "core", "graphql":
	case "":
		resource = "core"
	default:
		resource = "other"
	}
	set := func(gauge *prometheus.GaugeVec, name string) {
		if value, err := strconv.ParseFloat(header.Get(name), 64); err == nil {
			gauge.WithLabelValues(forge, resource).Set(value)
		}
	}
	set(m.limitRemaining, "X-Ratelimit-Remaining")
	set(m.limitResetsAt, "X-Ratelimit-Reset")
}
