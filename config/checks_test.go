package config_test

import (
	"testing"

	"wavestack/config"
)

func TestARepositoryAsksForChecks(t *testing.T) {
	got, err := mustLoad(t, minimal).Repository([]byte("checks: {design: off, layer_impact: mandatory, journeys: advised, journeys_dir: ./ux/, wiring: true}"))
	want := config.Checks{Design: config.Off, LayerImpact: config.Mandatory, Journeys: config.Advised, JourneysDir: "./ux/", Wiring: true}
	if err != nil || got.Checks != want || got.Checks.JourneysFolder() != "ux" {
		t.Errorf("got %+v, %v", got.Checks, err)
	}
}

func TestABadCheckNamesTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"checks: {design: true}":       `checks: design is "true": use off, advised or required`,
		"checks: {layer_impact: on}":   `checks: layer_impact is "on": use off, advised or required`,
		"checks: {journeys: always}":   `checks: journeys is "always": use off, advised or required`,
		"checks: {journeys_dir: ../x}": `checks: journeys_dir is "../x": name a folder inside the repository`,
		"checks: {wireing: true}":      `line 1: unknown key "wireing": did you mean "wiring"?`,
	} {
		_, err := mustLoad(t, minimal).Repository([]byte(content))
		if want = ".wavestack.yaml: " + want; err == nil || err.Error() != want {
			t.Errorf("%s:\ngot  %v\nwant %s", content, err, want)
		}
	}
}
