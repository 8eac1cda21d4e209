package setup

import (
	"net"
	"net/url"
	"strings"

	"wavestack/config"
)

func checkWebhookURL(address string) error {
	if address == Polling {
		return nil
	}
	return config.CheckURL("--webhook-url", address)
}

// hookURL adds a forge's path to the bot's address, unless it is there.
func hookURL(address, forgeName string) string {
	if address == Polling || address == "" {
		return ""
	}
	path := "/hooks/" + forgeName
	return strings.TrimSuffix(strings.TrimRight(address, "/"), path) + path
}

// nearbyAddress is where a forge on this machine reaches the bot. For any other, only the user knows.
func nearbyAddress(forgeURL, listen string) string {
	if u, err := url.Parse(forgeURL); err != nil || !config.IsLoopback(u.Hostname()) {
		return ""
	}
	host, port, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// listenFor is where the bot must listen for a webhook. One with https or no port is taken to pass a reverse proxy.
func listenFor(webhookURL string) string {
	switch u, err := url.Parse(webhookURL); {
	case err != nil || u.Scheme != "http" || u.Port() == "":
		return config.DefaultListen
	case config.IsLoopback(u.Hostname()):
		return u.Host
	default:
		return ":" + u.Port()
	}
}
