package stories

import "testing"

func TestInvariantsAndABaselineGateTheWork(t *testing.T) {
	s := startGreeter(t, map[string]string{
		"INVARIANTS.md":            "## It says who wrote it\n\n```sh\ngrep -q Ann README.md\n```\n",
		".wavestack/baseline.yaml": "status: draft\n",
	})
	s.on("task 001", inTurn(proves(greetsByName+`echo '# eval' >>greet.sh`, nameProof), proves(greetsByName, nameProof)))
	s.on("qa-fix", runs("echo By Ann. >>README.md"))
	s.order(greetSpec)
	s.contains(s.waitForCall(1), "baseline check blocks", "not ratified")
	equal(t, "plans", len(s.asked("plan")), 0)

	s.push("main", ".wavestack/baseline.yaml", "status: ratified\nrules:\n  - {name: No eval, command: 'if grep -q eval greet.sh; then echo unknown; fi'}\n")
	s.say("/build resume")
	body := s.reviewed().Body
	s.contains(s.asked("task")[1].Brief, "No eval", "answered `unknown`")
	s.contains(s.asked("qa-fix")[0].Brief, "The invariants check: It says who wrote it")
	s.contains(body, "| baseline | pass | No eval", "| invariants | pass | It says who wrote it")
}

func TestAJourneyAndADesignAreAskedForBeforeAnyTask(t *testing.T) {
	s := startGreeter(t, map[string]string{
		".wavestack.yaml":          "test: make test\nchecks: {design: required, journeys: required, layer_impact: mandatory}\n",
		".wavestack/baseline.yaml": "status: exempt\nreason: It is one script.\n",
		".wavestack/layers.yaml": "layers:\n  - name: cli\n    paths: [greet.sh]\n    questions:\n" +
			"      - {id: CLI-1, question: Do old calls work, severity: critical}\n      - {id: CLI-2, question: Is it fast, severity: low}\n",
	})
	s.order("Design: design.md\n\n" + greetSpec)
	s.contains(s.waitForCall(1), "journeys check blocks", "--skip-journey-check")
	s.say(`/build resume --skip-journey-check "Nobody travels here."`)
	s.contains(s.waitForCall(2), "design check blocks", "layer impact check blocks", "CLI-1")
	equal(t, "tasks", len(s.asked("task")), 0)

	s.push("main", "design.md", "CLI-1: Yes, since the name is optional.\n")
	s.say("/build resume")
	const override = "`maintainer` overruled the journey check: \"Nobody travels here.\""
	s.contains(s.reviewed().Body, override, "| journeys | warn |", "| design | pass |", "| layer impact | warn |", "It is one script.")
	s.contains(s.asked("task")[0].Brief, "since the name is optional")
	s.contains(s.finish(), override)
}

func startWithScreens(t *testing.T) *story {
	t.Helper()
	s := start(t, gitea, map[string]string{
		".wavestack.yaml": "test: sh test.sh\nchecks: {wiring: true}\n", "app/router.ts": "route('/')\n", "admin/router.ts": "route('/')\n",
	})
	s.on("plan", answers(`{"tasks": [{"id": "001", "title": "orders", "criteria": ["AC-1"], "files": ["screens/Orders.tsx"]}]}`))
	s.on("task 001", inTurn(runs(addsScreen), runs(addsScreen+`; echo "route('/orders', Orders)" >>app/router.ts`)))
	s.order("## Acceptance criteria\n\n- As a buyer, I can navigate from Settings to my orders\n")
	s.contains(s.waitForCall(1), "wiring check blocks", "admin/router.ts or app/router.ts")
	return s
}

const addsScreen = "mkdir screens; echo screen >screens/Orders.tsx"

func TestANewScreenMustBeLinkedFromTheFileThatAMaintainerPicks(t *testing.T) {
	s := startWithScreens(t)
	s.say("Use app/router.ts.")
	s.say("/build resume")
	s.contains(s.reviewed().Body, "| wiring | pass | app/router.ts links to screens/Orders.tsx.")
	s.contains(s.asked("task")[1].Brief, "Files in scope: screens/Orders.tsx, app/router.ts", "app/router.ts has no new link")
}

func TestAScreenThatIsLeftUnwiredIsAFollowUp(t *testing.T) {
	s := startWithScreens(t)
	s.say("Leave unwired.\n\n/build resume")
	s.contains(s.finish(), "Deferred: a link to `screens/Orders.tsx`", "| wiring | warn |")
	equal(t, "calls", len(s.asked("task")), 1)
}
