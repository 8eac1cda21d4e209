package setup

import (
	"net"
	"net/url"
	"strings"

	"wavestack/bot"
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
	path := bot.HookPath(forgeName)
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

// directAddress is where the bot must listen for a webhook that comes straight to it.
// It is empty for one with https or no port, which is taken to pass a reverse proxy.
func directAddress(webhookURL string) string {
	switch u, err := url.Parse(webhookURL); {
	case err != nil || u.Scheme != "http" || u.Port() == "":
		return ""
	case config.IsLoopback(u.Hostname()):
		return u.Host
	default:
		return ":" + u.Port()
	}
}

// covers reports whether a bot that listens on one address gets what is sent to a directAddress.
func covers(listen, direct string) bool {
	host, _, _ := net.SplitHostPort(listen)
	return config.Clash(listen, direct) && (!config.IsLoopback(host) || !strings.HasPrefix(direct, ":"))
}
