package steplog

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"wavestack/pipeline/gate/leak"
)

const secret = "the-servers-own-word"

// pieces writes one text in each second, and returns what the log hands on.
func pieces(t *testing.T, texts ...string) (kept []string) {
	synctest.Test(t, func(*testing.T) {
		log := Open(leak.New(secret), func(piece string) { kept = append(kept, piece) })
		for _, text := range texts {
			fmt.Fprint(log, text)
			time.Sleep(interval)
			synctest.Wait()
		}
		log.Close()
	})
	return kept
}

func privateKey(t *testing.T) string {
	_, key, _ := ed25519.GenerateKey(nil)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: slices.Repeat(encoded, 4)}))
}

func TestOutputIsHandedOnInWholeLinesWithNoSecret(t *testing.T) {
	key := privateKey(t)
	for name, c := range map[string]struct{ written, want []string }{
		"lines":             {[]string{"one\ntw", "o\n", "", "three"}, []string{"one\n", "two\n", "three\n"}},
		"silence":           {[]string{"", ""}, []string{""}},
		"no time":           {nil, nil},
		"a secret in parts": {[]string{"a\nit is " + secret[:9], secret[9:] + "\n"}, []string{"a\n", "it is [redacted]\n"}},
		"colours":           {[]string{secret[:9] + "\x1b[31m" + secret[9:] + "\x00\xff\n"}, []string{"[redacted]\n"}},
		"a key in parts":    {[]string{"a\n" + key[:150], key[150:]}, []string{"a\n", "[redacted]\n"}},
	} {
		if got := pieces(t, c.written...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOfAFloodTheEndIsKeptAndNoHalfOfASecret(t *testing.T) {
	for _, hidden := range []string{secret + "\n", privateKey(t)} {
		// The cut falls in the middle of what must be hidden.
		end := strings.Repeat("\n", maxPiece/2-len(hidden)/2)
		if got := pieces(t, strings.Repeat("x\n", maxPiece)+hidden+end); !slices.Equal(got, []string{gap + end}) {
			t.Errorf("got %.200q", got)
		}
	}
}

func TestOutputStandsBelowItsOwnCommand(t *testing.T) {
	var kept string
	log := Open(leak.New(), func(piece string) { kept += piece })
	a, b := log.Command("$ a"), log.Command("$ b")
	fmt.Fprintln(b, "b1")
	fmt.Fprintln(a, "a1")
	fmt.Fprintln(a, "a2")
	if log.Close(); kept != "\n$ a\n\n$ b\nb1\n\n$ a\na1\na2\n" {
		t.Errorf("got %q", kept)
	}
}
