package rules_test

import (
	"strings"
	"testing"

	"wavestack/config"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/spec"
)

func TestANewScreenGetsItsParentNavigationFile(t *testing.T) {
	const (
		story  = "As a buyer, I can navigate from Settings to my order history."
		screen = "src/screens/OrderHistoryScreen.tsx"
		tabs   = " src/TabBar.tsx"
		barrel = " src/screens/index.ts" + tabs
		route  = " src/screens/SettingsScreen.tsx src/screens/HomeScreen.tsx" + barrel
		two    = "src/nav/AuthNavigator.tsx src/nav/MainNavigator.tsx"
	)
	for name, c := range map[string]struct{ trunk, task, criterion, answers, want, parent string }{
		"config first":       {"src/navigation/index.tsx" + route, screen, story, "", "pass: links", "src/navigation/index.tsx"},
		"then the route":     {route, screen, story, "", "pass: links", "src/screens/SettingsScreen.tsx"},
		"then the barrel":    {barrel, screen, story, "", "pass: links", "src/screens/index.ts"},
		"then the tabs":      {tabs, screen, story, "", "pass: links", "src/TabBar.tsx"},
		"routes by file":     {"app/page.tsx app/settings/page.tsx app/settings/layout.tsx", "app/settings/orders/page.tsx app/settings/page.tsx", story, "", "pass: links", "app/settings/page.tsx"},
		"the nearest app":    {"admin/router.ts src/router.ts", screen, story, "", "pass: links", "src/router.ts"},
		"ambiguous":          {two, screen, story, "", "block: AuthNavigator.tsx or src/nav/MainNavigator.tsx", ""},
		"answered":           {two, screen, story, "Use `src/nav/MainNavigator.tsx`", "pass: links", "src/nav/MainNavigator.tsx"},
		"left unwired":       {two, screen, story, "Leave unwired", "warn: Deferred", ""},
		"another's answer":   {two, screen, story, "AC-2: leave unwired", "block: could be reached", ""},
		"no parent":          {"main.tsx", screen, story, "", "block: no navigation file", ""},
		"no surface":         {two, "src/orders.ts src/screens/orders.test.tsx", story, "", "pass: No task", ""},
		"no navigation":      {two, screen, "Totals are rounded.", "", "pass: No task", ""},
		"an existing screen": {two + " " + screen, screen, story, "", "pass: No task", ""},
	} {
		trunk := files{}
		for path := range strings.FieldsSeq(c.trunk) {
			trunk[path] = ""
		}
		eachWay(t, config.Checks{Wiring: true}, trunk, "", func(r *rules.Rules) {
			task := plan.Task{ID: "001", Files: strings.Fields(c.task), Criteria: []spec.CriterionID{"AC-1"}}
			results, wires := r.AfterPlan([]plan.Task{task}, []spec.Criterion{{ID: "AC-1", Text: c.criterion}}, c.answers)
			expect(t, name, results, c.want)
			wired := c.parent != "" || name == "left unwired"
			if wired != (len(wires) == 1) || wired && wires[0].Parent != c.parent {
				t.Errorf("%s: got %+v", name, wires)
			}
		})
	}
}

func TestTheParentMustLinkToTheScreen(t *testing.T) {
	w := rules.Wire{Criterion: "AC-1", Screen: "src/screens/OrderHistoryScreen.tsx", Parent: "src/router.tsx"}
	const before = "<Screen name=\"Home\" />\n"
	for added, want := range map[string]string{
		`<Screen component={OrderHistoryScreen} />`:                      "pass: links to",
		`<a href="/order-history">`:                                      "pass: links to",
		`export { default as OrderHistory } from './OrderHistoryScreen'`: "pass: links to",
		`import OrderHistoryScreen from './OrderHistoryScreen'`:          "block: no new link",
		`{/* OrderHistory */} // OrderHistory`:                           "block: no new link",
		``:                                                               "block: no new link",
	} {
		expect(t, added, []rules.Result{w.Judge([]byte(before), []byte(before+added))}, want)
	}
}
