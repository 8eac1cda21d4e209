package meter

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// Price is in US dollars for a million tokens. A price of the cache that is left out is that of Input.
type Price struct {
	Input      float64 `yaml:"input"`
	Output     float64 `yaml:"output"`
	CacheRead  float64 `yaml:"cache_read"`
	CacheWrite float64 `yaml:"cache_write"`
}

// tariff is a model's price, and the higher one for a prompt of more than Above tokens.
type tariff struct {
	Price `yaml:",inline"`
	Above int64 `yaml:"above"`
	Then  Price `yaml:"then"`
}

//go:embed prices.yaml
var priceList []byte

var tariffs = func() (table map[string]*tariff) {
	if err := yaml.Unmarshal(priceList, &table); err != nil {
		panic(err)
	}
	return table
}()

var (
	dateSuffix    = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)
	claudeVersion = regexp.MustCompile(`^(claude-[a-z]+)(-\d+)+$`)
)

// tariff returns nil for an unknown model. A gateway's prefix and a snapshot's date make no difference.
func (m *Meter) tariff(model string) *tariff {
	plain := dateSuffix.ReplaceAllString(path.Base(model), "")
	for _, name := range []string{model, plain} {
		if price, set := m.Prices[name]; set {
			return &tariff{Price: price}
		}
	}
	dashed := strings.ReplaceAll(plain, ".", "-") // gateways write Claude's versions with a dot
	return cmp.Or(tariffs[plain], tariffs[dashed], tariffs[claudeVersion.ReplaceAllString(dashed, "$1")])
}

// cost is told how many of the cache's writes last an hour, for which Anthropic takes twice the price of input.
func (t *tariff) cost(used Tokens, forAnHour int64) float64 {
	p := t.Price
	if t.Above > 0 && used.prompt() > t.Above {
		p = t.Then
	}
	return (float64(used.Input+2*forAnHour)*p.Input +
		float64(used.Output)*p.Output +
		float64(used.CacheRead)*cmp.Or(p.CacheRead, p.Input) +
		float64(used.CacheWrite-forAnHour)*cmp.Or(p.CacheWrite, p.Input)) / 1e6
}
