package leak_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wavestack/internal/git"
	"wavestack/pipeline/gate/leak"
)

// history is two shell scripts, of which the first makes what the forge has already. They may
// call commit, and use $TOKEN, $OTHER and $KEY, which gitleaks knows, and $OWN, which is the bot's.
type history struct {
	published, added string
	allowed, want    []string
}

func (h history) expect(t *testing.T) {
	t.Helper()
	dir, own := t.TempDir(), made(1, 20)
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `commit() { git add -Af; git commit -q --allow-empty -m "${1:-change}"; }
		git init -q -b main; git config core.protectNTFS false
		`+h.published+"\ncommit; git rev-parse HEAD\n"+h.added+"\ncommit; git rev-parse HEAD")
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "OWN=" + own, "TOKEN=" + githubToken(2), "OTHER=" + githubToken(3), "KEY=" + privateKey(t),
		"GIT_AUTHOR_NAME=Ann", "GIT_AUTHOR_EMAIL=ann@example.test", "GIT_COMMITTER_NAME=Ann", "GIT_COMMITTER_EMAIL=ann@example.test",
	}
	out, err := cmd.Output()
	check(t, err)
	ends := strings.Fields(string(out))
	repo, err := git.NewMirror(filepath.Join(dir, ".git")).Borrow(t.Context(), filepath.Join(t.TempDir(), "run"))
	check(t, err)
	commits, err := repo.Commits(t.Context(), git.ID(ends[1]), git.ID(ends[0]))
	check(t, err)
	findings, err := leak.New(own).Commits(t.Context(), repo, commits, h.allowed)
	check(t, err)
	var got []string
	for _, finding := range findings {
		got = append(got, finding.String())
	}
	if !slices.Equal(got, h.want) {
		t.Errorf("found %q, want %q", got, h.want)
	}
}

func play(t *testing.T, histories map[string]history) {
	t.Helper()
	for name, h := range histories {
		t.Run(name, h.expect)
	}
}

func TestANewSecretIsFound(t *testing.T) {
	play(t, map[string]history{
		"on its line":                   {published: "seq 3 >a", added: `echo "t = $TOKEN" >>a`, want: []string{"a, line 4: github-pat"}},
		"though a later commit ends it": {added: "echo $TOKEN >a; commit; rm a", want: []string{"a, line 1: github-pat"}},
		"in a message":                  {added: `commit "use $TOKEN"`, want: []string{"the commit message, line 1: github-pat"}},
		"in a name":                     {added: "touch a-$OWN $TOKEN", want: []string{"a-[redacted]: server-secret", "[redacted]: github-pat"}},
		"in a binary file":              {added: `printf '\0\377 %s\0' $TOKEN >a.png`, want: []string{"a.png, line 1: github-pat"}},
		"in a link":                     {added: "ln -s $OWN a", want: []string{"a, line 1: server-secret"}},
		"in base64":                     {added: "echo bot:$OWN | base64 >a", want: []string{"a, line 1: server-secret"}},
		"in a key of any name":          {added: `echo "$KEY" >a.txt`, want: []string{"a.txt, line 1: private-key"}},
		"by its name alone":             {added: `echo "AWS_SECRET_ACCESS_KEY=${TOKEN#ghp_}" | tee a_test.sh >a.sh`, want: []string{"a.sh, line 1: generic-api-key"}},
		"beside an old one":             {published: "echo $TOKEN >a", added: "echo $OTHER >>a", want: []string{"a, line 2: github-pat"}},
		"in a file that moves":          {published: "seq 99 >a", added: "mv a b; echo $TOKEN >>b", want: []string{"b, line 100: github-pat"}},
		"whatever the commit allows": {
			added: `echo "$TOKEN # gitleaks:allow" >gitleaks.toml; echo '* -diff' >.gitattributes`,
			want:  []string{"gitleaks.toml, line 1: github-pat"},
		},
		"in a merge itself": {
			added: "git switch -qc side; commit side; git switch -q main; git merge --no-ff --no-commit side >&2; echo $TOKEN >a",
			want:  []string{"a, line 1: github-pat"},
		},
		"in a commit without parents": {added: "git switch -q --orphan new; echo $TOKEN >a", want: []string{"a, line 1: github-pat"}},
	})
}

func TestWhatTheRepositoryHadIsNotNew(t *testing.T) {
	play(t, map[string]history{
		"in an edited file": {published: "echo $TOKEN >a", added: "echo more >>a"},
		"in a copy":         {published: `echo $TOKEN >a; echo "$KEY" >key`, added: "(seq 99; cat a key) >b"},
		"a tracked .env":    {published: "seq 9 >.env", added: "echo A=1 >>.env; commit; mkdir a; mv .env a"},
		"a link outside":    {published: "ln -s /etc/hosts a", added: "ln -s b c"},
		"a large file":      {published: "head -c 11000000 /dev/zero >a", added: "echo >>a"},
		"a submodule":       {added: "git init -q a; git -C a commit -q --allow-empty -m one"},
		"merged in": {
			published: "commit; git branch side; echo $TOKEN >.env",
			added:     "git switch -q side; touch b; commit; git merge --no-commit main >&2",
		},
	})
}

func TestFilesThatDoNotBelongAreFound(t *testing.T) {
	play(t, map[string]history{
		"credentials":      {added: "echo A=1 >.env; echo A= >.env.example", want: []string{".env: credentials-file"}},
		"renamed to .env":  {published: "seq 9 >.env.example", added: "mv .env.example .env", want: []string{".env: credentials-file"}},
		"a large file":     {added: "head -c 11000000 /dev/zero >a", want: []string{"a: file-over-10-MiB"}},
		"links inside":     {added: "mkdir a; ln -s ../b a/up; ln -s loop loop; ln -s a/../a/up c"},
		"an absolute link": {added: "ln -s /etc/hosts a", want: []string{"a: link-leaves-repository"}},
		"a link upwards":   {added: "mkdir a; ln -s ../../b a/up", want: []string{"a/up: link-leaves-repository"}},
		"a link into .git": {added: "ln -s .git/hooks a", want: []string{"a: link-leaves-repository"}},
		"a link that leads an old one out": {
			published: "ln -s here/../b a", added: "ln -s . HERE", want: []string{"a: link-leaves-repository"},
		},
	})
}

func TestAllowedGlobsLiftAllButTheGravestRules(t *testing.T) {
	history{
		allowed: []string{"ok/**"},
		added: `mkdir ok; echo "$KEY" >ok/id_rsa; ln -s /etc ok/link; echo $TOKEN | tee a >ok/a; touch 'ok/.git\config'
			(head -c 11000000 /dev/zero; echo $OWN) >ok/large; head -c 105000000 /dev/zero >ok/huge`,
		want: []string{`ok/.git\config: git-folder`, "ok/huge: file-over-100-MiB", "a, line 1: github-pat", "ok/large, line 1: server-secret"},
	}.expect(t)
}

func TestOnlyTheFirstFindingsAreReported(t *testing.T) {
	h := history{added: "for i in $(seq 50); do echo $TOKEN; done >a; echo $OWN >b"}
	for line := range 20 {
		h.want = append(h.want, fmt.Sprintf("a, line %d: github-pat", line+1))
	}
	h.expect(t)
}
