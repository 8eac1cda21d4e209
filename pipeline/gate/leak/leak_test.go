package leak_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"wavestack/pipeline/gate/leak"
)

// made returns random-looking text, so that this repository holds no secret. It is the same
// in each run, because now and then a random one would hold a word that the rules excuse.
func made(seed uint64, length int) string {
	const alphabet = "BCDFGHJKLMNPQRSTVWXZbcdfghjklmnpqrstvwxz0123456789"
	random, text := rand.New(rand.NewPCG(seed, 0)), make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func githubToken(seed uint64) string { return "ghp_" + made(seed, 36) }

func privateKey(t *testing.T) string {
	t.Helper()
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(made(9, ed25519.SeedSize))))
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRedactingKeepsAllButTheSecrets(t *testing.T) {
	own := made(1, 20)
	scanner := leak.New(own, githubToken(2), "", "short")
	for text, want := range map[string]string{
		"a " + own + ", " + own + own + ".":      "a [redacted], [redacted][redacted].",
		"own: " + githubToken(2) + "\n":          "own: [redacted]\n",
		"İ\n\nuse " + githubToken(3) + " here":   "İ\n\nuse [redacted] here",
		"key:\n" + privateKey(t) + "end":         "key:\n[redacted]\nend",
		`db_password = "` + made(4, 24) + `" ok`: `db_password = "[redacted]" ok`,
	} {
		if got := scanner.Redact(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatOnlyLooksLikeASecretIsKept(t *testing.T) {
	commit := hex.EncodeToString([]byte(made(5, 20)))
	for _, text := range []string{
		"a short text", "key=" + commit, "<!-- wavestack:ticket:" + made(6, 26) + ":1:001 -->", "secret = delivery_s3_secret_prefix_v2",
		`"NextToken": "` + made(7, 40) + `"`, "ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE",
		`const first, last = "-----BEGIN PRIVATE` + ` KEY-----", /* ` + strings.Repeat("words ", 12) + `*/ "-----END PRIVATE KEY-----"`,
	} {
		if got := leak.New("short").Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTheBotsOwnSecretsAreKnownInOtherSpellings(t *testing.T) {
	own := made(1, 70) + "?>~/ &"
	scanner := leak.New(own)
	spellings := []string{hex.EncodeToString([]byte(own)), url.QueryEscape(own), own[:30] + "\r\n  " + own[30:]}
	for _, before := range []string{"", "a", "a:", "bot:"} {
		plain := []byte(before + own + "\n")
		encoded := base64.StdEncoding.EncodeToString(plain)
		spellings = append(spellings, encoded, encoded[:76]+"\n"+encoded[76:], base64.RawURLEncoding.EncodeToString(plain))
	}
	for _, text := range spellings {
		if got := scanner.Redact(text); len(got) > len("[redacted]")+12 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTheBotsOwnKeyIsKnownWithoutItsFirstLine(t *testing.T) {
	key := privateKey(t)
	lines := strings.Split(key, "\n")
	if got := leak.New(key).Redact(lines[1] + ", " + lines[2]); got != "[redacted], "+lines[2] {
		t.Errorf("got %q", got)
	}
}

func TestALogHoldsNoSecret(t *testing.T) {
	var out strings.Builder
	own := made(1, 20)
	slog.New(slog.NewTextHandler(leak.New(own).Writer(&out), nil)).Info("failed", "output", "saw "+own+"\n"+privateKey(t))
	if !strings.HasSuffix(out.String(), `output="saw [redacted]\n[redacted]\n"`+"\n") {
		t.Errorf("the log is %s", &out)
	}
}

func TestASecretThatColoursSplitIsRedacted(t *testing.T) {
	token := githubToken(1)
	if got := leak.New().Redact("found \x1b[31m" + token[:4] + "\x1b[m\x1b[K" + token[4:]); got != "found [redacted]" {
		t.Errorf("got %q", got)
	}
}
