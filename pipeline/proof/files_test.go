package proof_test

import (
	"testing"

	"wavestack/internal/git"
	"wavestack/pipeline/proof"
)

func TestAPathTellsATestFromProductCode(t *testing.T) {
	for want, files := range map[bool][]string{
		true: {
			"pipeline/spec/parse_test.go", "tests/common.py", "src/a.spec.ts", "src/a.e2e-spec.ts", "spec/a.js", "web/spec/PlayerSpec.js",
			"engines/shop/spec/rails_helper.rb", "spec/cassettes/a.yml", "test/fixtures/a.ts", "web/e2e/fixtures/a.ts", "parser/fixtures/a.json",
			"cypress/e2e/login.cy.ts", "src/Button.cy.tsx", "cypress/support/commands.ts", "features/a.feature",
			"features/step_definitions/a.rb", "t/a.t", "greet.bats",
		},
		false: {
			"pipeline/spec/parse.go", "pipeline/spec/spec.go", "pipeline/spec/topics.txt", "spec/parse.go", "src/spec/parse.ts", "pod_spec.go",
			"api/openapi-spec.yaml", "spec/openapi.yaml", "src/fixtures/list.ts", "src/features/cart.ts", "templates/new.ejs.t",
		},
	} {
		for _, file := range files {
			if proof.IsTest(file) != want {
				t.Errorf("%s: want %t", file, want)
			}
		}
	}
}

func TestOnlyWhatServesTheTestsIsCarriedToTheBase(t *testing.T) {
	for _, c := range []struct {
		test, changed string
		want          bool
	}{
		{"a_test.go", "testdata/a.json", true},
		{"tests/test_a.py", "tests/fixtures/a.json", true},
		{"tests/test_a.py", "fixtures/a.json", true},
		{"spec/a_spec.rb", "spec/support/a.rb", true},
		{"spec/a_spec.rb", "spec/fixtures/a.yml", true},
		{"spec/a_spec.rb", "spec/data/a.csv", true},
		{"parser/a_test.go", "parser/fixtures/a.json", true},
		{"cmd/a_test.go", "parser/fixtures/a.json", false},
		{"shop/tests.py", "shop/fixtures/countries.json", false},
		{"src/list.test.ts", "src/fixtures/list.ts", false},
		{"internal/spec/util_test.go", "internal/spec/util.go", false},
	} {
		if got := (proof.Cited{Tests: []string{c.test}}).Carried([]git.Change{{Path: c.changed}}); (len(got) > 0) != c.want {
			t.Errorf("%s for %s: want %t", c.changed, c.test, c.want)
		}
	}
}
