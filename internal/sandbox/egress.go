package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// registries are the hosts from which the usual package managers download.
var registries = []string{
	"proxy.golang.org", "sum.golang.org",
	"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com",
	"pypi.org", "files.pythonhosted.org",
	"crates.io", "index.crates.io", "static.crates.io",
	"rubygems.org", "index.rubygems.org",
	"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org",
	"api.nuget.org", "repo.packagist.org", "repo.hex.pm",
}

// allowList holds hosts, with or without a port, and ranges such as 10.0.0.0/8.
type allowList []string

// has reports whether the list has the host with that port, or alone if the port is a web one.
func (l allowList) has(host, port string) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		return strings.EqualFold(entry, net.JoinHostPort(host, port)) || (strings.EqualFold(entry, host) && (port == "443" || port == "80"))
	})
}

// mayDial reports whether a listed name may lead to this address. Whoever controls
// the name's DNS picks the address, so one that is not public must be listed too.
func (l allowList) mayDial(target netip.AddrPort) bool {
	address, port := target.Addr().Unmap().WithZone(""), fmt.Sprint(target.Port())
	inRange := func(entry string) bool {
		listed, err := netip.ParsePrefix(entry)
		return err == nil && listed.Contains(address)
	}
	return isPublic(address) || l.has(address.String(), port) || slices.ContainsFunc(l, inRange) ||
		(address.IsLoopback() && l.has("localhost", port))
}

// onLoopback returns the listed servers of this machine, as addresses.
func (l allowList) onLoopback() (addresses []string) {
	for _, entry := range l {
		target, err := netip.ParseAddrPort(strings.Replace(entry, "localhost:", "127.0.0.1:", 1))
		if err == nil && target.Addr().IsLoopback() {
			addresses = append(addresses, entry)
		}
	}
	return addresses
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 is how a network without IPv4 reaches the address in the last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// special holds the ranges, beside those that netip knows, that lead to no public server.
	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers' and VPNs' own networks
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"), // Teredo and, below, 6to4 can wrap any IPv4 address
		netip.MustParsePrefix("2002::/16"),
		netip.MustParsePrefix("2001:db8::/32"),
	}
)

func isPublic(address netip.Addr) bool {
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(address) })
}

// egress is a box's way out, which remembers what it refused.
type egress struct {
	allowed allowList
	mu      sync.Mutex
	refused []string
}

// refusal is a host, or the address behind one, that is not allowed.
type refusal string

func (r refusal) Error() string { return string(r) + " is not among the server's allowed_hosts" }

// dial connects to an allowed host. The address is judged on the socket
// itself, since a second look-up of the name could give another answer.
func (e *egress) dial(ctx context.Context, _, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	if !e.allowed.has(host, port) {
		return nil, e.refuse(refusal(target))
	}
	dialer := net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if parsed, err := netip.ParseAddrPort(address); err != nil || !e.allowed.mayDial(parsed) {
			return refusal(address + " (the address of " + host + ")")
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, "tcp", target)
	if refused, ok := errors.AsType[refusal](err); ok {
		return nil, e.refuse(refused)
	}
	return conn, err
}

// refuse keeps few and short names, because the command picks them.
func (e *egress) refuse(r refusal) error {
	const most, longest = 10, 120
	name := strings.ToValidUTF8(string(r[:min(len(r), longest)]), "")
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.refused) < most && !slices.Contains(e.refused, name) {
		e.refused = append(e.refused, name)
	}
	return r
}

// Refused lists the first ten hosts that the box's commands tried to reach and were
// refused, as host:port. The commands chose this text, so it is not to be trusted.
func (b *Box) Refused() []string {
	b.egress.mu.Lock()
	defer b.egress.mu.Unlock()
	return slices.Clone(b.egress.refused)
}
