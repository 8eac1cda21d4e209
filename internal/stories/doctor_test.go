package stories

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"

	"wavestack/bot/doctor"
	"wavestack/internal/demo/localgitea"
	"wavestack/internal/demo/scriptedmodel"
	"wavestack/internal/testtool"
)

// diagnose returns the doctor's findings by their checks, each as "status: message fix".
func (s *story) diagnose(exitCode int, flags ...string) map[string]string {
	s.Helper()
	cmd := s.command(s.dir, []string{"SECRET=" + webhookSecret, "MODEL_KEY=dummy"}, append([]string{"doctor", "--json"}, flags...)...)
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != exitCode {
		s.Fatalf("doctor ended with %s, want %d:\n%s", cmd.ProcessState, exitCode, out)
	}
	s.lacks(string(out), webhookSecret, s.place.token(maintainer))
	var report doctor.Report
	check(s, json.Unmarshal(out, &report))
	findings := map[string]string{}
	for _, f := range report.Findings {
		equal(s, f.Check+" has a fix", f.Fix != "", f.Status != doctor.OK)
		findings[f.Check] += fmt.Sprintf("%s: %s %s\n", f.Status, f.Message, f.Fix)
	}
	return findings
}

// signInAs gives this story's bot another Gitea account.
func (s *story) signInAs(user *localgitea.User) {
	place := s.place.(giteaPlace)
	place.giteaServer = &giteaServer{place.Server, map[person]*localgitea.User{giteaBot: user, maintainer: place.Admin}}
	s.place = place
}

func TestDoctorFindsTheWebhookEachTimeOnEitherForge(t *testing.T) {
	s := begin(t, either, nil)
	s.addWebhook()
	s.serve() // which writes the settings
	for range 2 {
		s.contains(s.diagnose(0, "--quick")["webhook"], "ok: a signed delivery arrived")
	}
}

func TestDoctorSeesWhatARunningServerGetsAndRefuses(t *testing.T) {
	s := begin(t, gitea, nil)
	s.startBot()
	s.contains(s.diagnose(2, "--quick", "--wait", "1s")["webhook"], "failed: no delivery arrived at the running server")
	check(t, s.place.(giteaPlace).repo.AddWebhook(t.Context(), "http://"+s.hooks+"/hooks/"+s.forgeName(), "another"))
	s.contains(s.diagnose(2, "--quick", "--wait", "5s")["webhook"], "signature does not match")
	s.addWebhook()
	s.contains(s.diagnose(0, "--quick")["webhook"], "ok: a signed delivery arrived at the running server")
}

func TestDoctorTriesPostgreSQLWithAndWithoutTablesAndDown(t *testing.T) {
	s := begin(t, gitea, nil)
	postgres := s.usePostgres()
	s.addWebhook()
	s.serve() // which writes the settings
	for range 2 {
		s.contains(s.diagnose(0, "--quick")["database"], "ok: postgres://127.0.0.1")
	}
	postgres.Kill()
	finding := s.diagnose(2, "--quick")["database"]
	s.contains(finding, "failed: ", "PostgreSQL runs")
	s.lacks(finding, postgres.Password)
}

func TestDoctorNamesEachFaultWithItsFix(t *testing.T) {
	for _, c := range []struct {
		name  string
		files map[string]string
		spoil func(*story)
		want  map[string]string
	}{
		{"no webhook, a red gate and a bad key", map[string]string{"notes.txt": "BROKEN"}, func(s *story) {
			model := httptest.NewServer(scriptedmodel.Handler("another", nil))
			s.Cleanup(model.Close)
			s.agent = fmt.Sprintf("{type: claude, command: [%q], api_url: %q, api_key: {env: MODEL_KEY}}", testtool.Path(s, "claude"), model.URL)
		}, map[string]string{"webhook": "ALLOWED_HOST_LIST", "gate": "a file is broken", "agent": "valid key"}},
		{"another secret, a typo and no key", map[string]string{".wavestack.yaml": "tests: make"}, func(s *story) {
			check(s, s.place.(giteaPlace).repo.AddWebhook(s.Context(), "http://"+s.hooks+"/hooks/"+s.forgeName(), "another"))
			s.agent = "{type: claude}"
		}, map[string]string{"webhook": "signature does not match", "gate": `did you mean "test"`, "key": "Set ANTHROPIC_API_KEY"}},
		{"another path, and no writer but the bot", map[string]string{".wavestack.yaml": "flow: quik"}, func(s *story) {
			s.place.addWebhook("http://" + s.hooks + "/hook")
			s.place.revoke(reviewer)
			s.place.revoke(giteaBot)
			s.signInAs(s.place.(giteaPlace).Admin)
		}, map[string]string{"webhook": `ends in "/hook"`, "trust": "an account of its own", "gate": `no flow "quik"`}},
		{"a token that only reads code, and a spoilt database", nil, func(s *story) {
			place := s.place.(giteaPlace)
			reader := must(place.NewUser(s.Context(), "reader", "read:user", "write:issue", "read:repository"))(s)
			check(s, place.repo.AddWriter(s.Context(), reader))
			s.signInAs(reader)
			s.more = "sandbox_paths: [missing]\ndatabase: " + s.write("notes.db", "This is no database.")
		}, map[string]string{"rights": "write:repository", "database": "restore a backup", "sandbox": "sandbox_paths"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := begin(t, gitea, c.files)
			c.spoil(s)
			s.serve() // which writes the settings
			findings := s.diagnose(2, "--wait", "5s")
			for name, want := range c.want {
				s.contains(findings[name], "failed: ", want)
			}
		})
	}
}
