package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
)

// Checks turns on the project's own rules. The zero value asks for none, though
// a file of invariants, layers or a baseline asks for its check by being there.
type Checks struct {
	// Design says whether engineering work needs a design document. The default is off.
	Design Demand `json:"design,omitempty" yaml:"design"`
	// LayerImpact says whether an open critical question blocks. The default is advised, with which it only warns.
	LayerImpact Demand `json:"layer_impact,omitempty" yaml:"layer_impact"`
	// Journeys says whether a spec must link a user journey. The default is off.
	Journeys Demand `json:"journeys,omitempty" yaml:"journeys"`
	// JourneysDir holds the journeys. The default is docs/journeys.
	JourneysDir string `json:"journeys_dir,omitempty" yaml:"journeys_dir"`
	// Wiring makes a task that adds a screen link to it. The default is false.
	Wiring bool `json:"wiring,omitempty" yaml:"wiring"`
}

// Demand says what follows when a rule is not met.
type Demand string

// Advised warns, and Required blocks. Mandatory is another word for Required.
const (
	Off       Demand = "off"
	Advised   Demand = "advised"
	Required  Demand = "required"
	Mandatory Demand = "mandatory"
)

// Blocks reports whether a rule that is not met stops the run.
func (d Demand) Blocks() bool { return d == Required || d == Mandatory }

// Asked reports whether the settings turn the rule on.
func (d Demand) Asked() bool { return d == Advised || d.Blocks() }

func (d Demand) check(key string) error {
	if d != "" && d != Off && !d.Asked() {
		return fmt.Errorf("checks: %s is %q: use %s, %s or %s", key, d, Off, Advised, Required)
	}
	return nil
}

// JourneysFolder returns JourneysDir as a clean path, or the default.
func (c Checks) JourneysFolder() string { return path.Clean(cmp.Or(c.JourneysDir, "docs/journeys")) }

func (c Checks) check() error {
	if dir := c.JourneysFolder(); dir == "." || !fs.ValidPath(dir) {
		return fmt.Errorf("checks: journeys_dir is %q: name a folder inside the repository", c.JourneysDir)
	}
	return cmp.Or(c.Design.check("design"), c.LayerImpact.check("layer_impact"), c.Journeys.check("journeys"))
}
