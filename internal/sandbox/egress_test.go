package sandbox

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestOnlyPublicAddressesMayBeDialledByDefault(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16
			192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255 240.0.0.1 :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff02::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := allowList(registries).mayDial(netip.AddrPortFrom(netip.MustParseAddr(address), 443)); got != want {
				t.Errorf("%s: got %t", address, got)
			}
		}
	}
}

func TestAnAddressThatIsNotPublicMustBeListedItself(t *testing.T) {
	list := allowList{"registry.example.test", "10.0.0.5", "10.0.0.6:8080", "192.168.0.0/24", "localhost:4873", "[fd00::1]:81"}
	for target, want := range map[string]bool{
		"10.0.0.5:443": true, "[::ffff:10.0.0.5]:443": true, "10.0.0.5:22": false, "10.0.0.7:443": false,
		"10.0.0.6:8080": true, "10.0.0.6:443": false, "192.168.0.9:8443": true, "192.168.1.9:443": false,
		"127.0.0.1:4873": true, "[::1]:4873": true, "127.0.0.1:7421": false, "10.0.0.7:4873": false, "[fd00::1]:81": true,
	} {
		if got := list.mayDial(netip.MustParseAddrPort(target)); got != want {
			t.Errorf("%s: got %t", target, got)
		}
	}
	if list.has("192.168.0.9", "443") {
		t.Error("a range opens its addresses to commands that name them")
	}
}

// With no host in it, the address is this machine's: a listed target that leads to an unlisted address.
func TestTheAddressIsJudgedWhenItIsDialled(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	target := strings.TrimPrefix(listener.Addr().String(), "127.0.0.1")
	box := &Box{egress: egress{allowed: allowList{target}}}
	if conn, err := box.egress.dial(t.Context(), "tcp", target); err == nil {
		conn.Close()
		t.Fatal("the server was reached")
	}
	if got := box.Refused(); len(got) != 1 || !strings.Contains(got[0], "the address of") {
		t.Errorf("the refused hosts are %q", got)
	}
}

func TestFewRefusalsAreKeptAndEachOnce(t *testing.T) {
	box := &Box{}
	for i := range 100 {
		_ = box.egress.refuse(refusal(fmt.Sprint(i/2, strings.Repeat("é", 1000))))
	}
	got := box.Refused()
	if len(slices.Compact(got)) != 10 || len(got[0]) != 119 {
		t.Errorf("kept %q", got)
	}
}
