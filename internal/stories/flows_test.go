package stories

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

func document(text string) func(call) act {
	return answers(fmt.Sprintf(`{"document": %s}`, quote(text)))
}

// inTurn plays each in its round, and the last from then on.
func inTurn(plays ...func(call) act) func(call) act {
	return func(c call) act { return plays[min(c.Round, len(plays))-1](c) }
}

// stages lists the stages in which the agent was called, in order.
func (m *mind) stages() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var stages []string
	for _, c := range m.calls {
		stages = append(stages, c.Stage)
	}
	return strings.Join(stages, " ")
}

// runs is that command of the program, given with none of the bot's secrets.
func (s *story) runs(args ...string) string {
	s.Helper()
	cmd := exec.Command(program(s), append([]string{"runs"}, args...)...)
	cmd.Dir, cmd.Env = s.dir, []string{}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

// build opens the usual issue and gives a command on it.
func (s *story) build(command string) {
	s.Helper()
	s.open(spec)
	s.say(command)
}

// finish lands the stack once it is complete, and returns the Resolution.
func (s *story) finish() string {
	s.Helper()
	s.waitForLabel("review")
	return s.land(s.pulls()...)
}

func TestARowAndARoleFileAddAStage(t *testing.T) {
	s := start(t, gitea, map[string]string{
		".wavestack.yaml":               "test: sh test.sh\nflow: careful\n",
		".wavestack/flows/careful.yaml": "extends: standard\nplanning:\n  - {stage: threats, role: modeller, produces: threats}\n",
		".wavestack/roles/modeller.md":  "---\ntier: routine\n---\nList what an attacker could do.\n",
		"AGENTS.md":                     "Letters are lower case.\n",
	})
	s.on("threats", document("A letter could be forged."))
	s.on("plan", answers(oneTask))
	release := s.hold("threats")
	s.trigger()
	threats := s.waitForAgent("threats", 1)
	s.waitForComment(s.issue, "[2/6] Modeller (small)")

	// The run keeps the flow that it began with.
	s.push("main", ".wavestack/flows/careful.yaml", "extends: quick\n")
	release()
	s.contains(threats.Brief, "List what an attacker could do.", "Letters are lower case.", "a.txt says *a*")
	s.contains(s.waitForAgent("plan", 1).Brief, "A letter could be forged.")
	s.contains(s.finish(), "| threats | 1 passed | small |", "| code-review |", "Flow: `careful`")
}

func TestOneTaskTakesSixCallsInTheStandardFlow(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(strings.Replace(oneTask, `{"tasks"`, `{"approach": "Use echo.", "risks": ["A full disk."], "tasks"`, 1)))
	s.on("task 001", runs(`grep -q 'Use echo' /sandbox/input/design.artifact.md; echo a >a.txt`))
	release := s.hold("code-review")
	s.trigger()

	// The reviews run side by side, before the layer opens.
	s.waitForAgent("code-review", 1)
	s.waitForAgent("security-review", 1)
	equal(t, "pull requests during the review", len(s.pulls()), 0)
	release()
	s.finish()
	equal(t, "calls", len(strings.Fields(s.stages())), 6)
	s.lacks(s.asked("task")[0].Brief, "Use echo.")
	s.contains(s.status(), "Use echo.", "A full disk.")

	var cost float64
	for line := range strings.Lines(s.runs("export", s.repo+"#1")) {
		cost += s.decode[struct {
			USD float64 `json:"cost_usd"`
		}]([]byte(line)).USD
	}
	equal(t, "the exported trace's cost", cost, 1.5)
}

func TestTheQuickFlowSaysWhatItLeftOut(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("readiness", answers(`{"ready": true}`))
	s.on("plan", answers(oneTask))
	s.build("/build —autonomous —flow Quick")
	s.contains(s.finish(), "leaves out the advisor, code review, security review and QA")
	equal(t, "calls", s.stages(), "readiness plan task")
}

func TestTheTDDFlowWritesFailingTestsAtOneSeam(t *testing.T) {
	s := start(t, gitea, map[string]string{"test.sh": "for t in *_test.sh; do test ! -f $t || sh $t || exit; done\n"})
	s.on("plan", answers(oneTask))
	s.on("probe", document("1. a.txt\n2. notes.txt"))
	s.on("seam", inTurn(document("SEAM: a.txt, notes.txt"), document("NO-WORKABLE-SEAM"), document("SEAM: a.txt\nIt is all there is.")))
	s.on("write-tests", inTurn(runs("echo true >a_test.sh"), runs("echo 'grep -q a a.txt' >a_test.sh")))
	s.on("task-review", answers(noFindings))
	s.build("/build --autonomous --flow tdd")

	s.contains(s.waitForCall(1), "Task 001 failed in the stage `seam-check`", "NO-WORKABLE-SEAM")
	equal(t, "calls", s.stages(), "readiness plan probe seam seam")
	s.say("/build resume")
	s.finish()
	s.contains(s.asked("seam")[1].Brief, "1. a.txt", "the first line of seam must match")
	s.contains(s.asked("write-tests")[1].Brief, "SEAM: a.txt\nIt is all there is.", "passes already")
	s.contains(s.asked("task-review")[0].Brief, "seam.artifact.md")
	s.lacks(s.asked("task-review")[0].Brief, "It is all there is.")
	equal(t, "who made the tests pass", s.asked("task")[0].Role, "programmer")
	equal(t, "the test on the trunk", s.git("git show origin/main:a_test.sh"), "grep -q a a.txt")
}

func TestTheThoroughFlowResearchesDiagnosesAndSimplifies(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("research-lead", document("- Why a?\n- Why b?\n- Why c?\n- Why d?"))
	s.on("research", func(c call) act {
		_, question, _ := strings.Cut(c.Brief, "```\nWhy ")
		return document("Because of " + question[:1])(c)
	})
	s.on("plan", answers(oneTask))
	s.on("task 001", inTurn(runs("echo no ink; exit 1"), runs("echo a, long-winded >a.txt")))
	s.on("diagnose", document("Refill the ink."))
	s.on("simplify", runs("echo a >a.txt"))
	s.on("architecture-review", answers(noFindings))
	s.build("/build --autonomous --flow thorough")

	s.contains(s.finish(), "| research | 3 passed |", "| task | 1 failed, 1 passed |", "| architecture-review | 1 passed |")
	s.contains(s.asked("plan")[0].Brief, "Because of a\n\nBecause of b\n\nBecause of c\n")
	s.contains(s.asked("diagnose")[0].Brief, "no ink")
	s.contains(s.asked("task")[1].Brief, "Refill the ink.")
	equal(t, "the trunk", s.files("main"), "a.txt:a notes.txt:one")
}

func TestAFlowThatIsUnsoundParksWithItsLine(t *testing.T) {
	s := start(t, gitea, map[string]string{".wavestack/flows/standard.yaml": "extends: standard\neach_wave:\n  - {stage: polish, role: developer}\n"})
	s.on("plan", answers(oneTask))
	s.trigger()
	s.contains(s.waitForCall(1), ".wavestack/flows/standard.yaml:3: stage polish changes files")
	equal(t, "calls", s.stages(), "")

	s.push("main", ".wavestack/flows/standard.yaml", "extends: standard\neach_wave:\n  - {stage: spelling, gate: command, command: '! grep b a.txt', on_failure: rework}\n")
	s.on("task 001", runs("echo b >a.txt"))
	s.on("rework", runs("echo a >a.txt"))
	s.say("/build resume")
	s.contains(s.finish(), "| spelling | 1 objected, 1 passed |")
}

func TestAMistypedFlowIsDeclinedAndThePlanStays(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.open(spec)
	s.say("/build")
	s.waitForCall(1)
	s.contains(s.ask(s.issue, "/build --flow tddd"), "Nothing was done", "there is no flow", "tdd or thorough")
	s.ask(s.issue, "/build approve")
	s.waitForAgent("task", 1)
	s.expectCalls(map[string]int{"plan": 1})
}

func TestAPlannerPicksRolesAndMarksWhatIsHard(t *testing.T) {
	s := start(t, gitea, map[string]string{".wavestack/roles/README.md": "Our roles.\n"})
	s.on("plan", answers(strings.NewReplacer(`"id": "001",`, `"id": "001", "role": "scribe",`, `"id": "002",`, `"id": "002", "hard": true,`).Replace(oneWave)))
	s.trigger()
	s.contains(s.waitForCall(1), "the role `scribe`, and there is no such role")

	s.push("main", ".wavestack/roles/scribe.md", "---\naccess: writing\ntier: routine\n---\nWrite in a fair hand.\n")
	s.say("/build resume")
	s.waitForLabel("review")
	s.contains(s.asked("task 001")[0].Brief, "Write in a fair hand.")
	equal(t, "the models", s.asked("task 001")[0].Model+" "+s.asked("task 002")[0].Model, "small large")
	equal(t, "plans", len(s.asked("plan")), 1)
}

func TestAnotherAgentCanReviewTheWork(t *testing.T) {
	s := begin(t, gitea, map[string]string{".wavestack/roles/code-reviewer.md": "---\nagent: other\n---\n"})
	s.agent += "\n  other: " + strings.Replace(s.agent, "models: "+tiers, "model: rival", 1)
	s.more = "agent: story"
	s.addWebhook()
	s.startBot()
	s.on("plan", answers(oneTask))
	s.stack()
	equal(t, "the models", s.asked("task")[0].Model+" "+s.asked("code-review")[0].Model, "medium rival")
}

func TestAnUnavailableModelFallsBackOnceAndThenParks(t *testing.T) {
	const overloaded = 529
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.setOutages(map[string]int{"large": overloaded, "medium": http.StatusNotFound})
	s.trigger()
	s.contains(s.waitForCall(1), "no other is left to try", "404")
	equal(t, "calls", s.stages(), "readiness readiness")

	s.setOutages(map[string]int{"large": http.StatusTooManyRequests})
	release := s.hold("plan")
	s.say("/build resume")
	s.waitForComment(s.issue, "[2/5] Tech lead (medium ← large)")
	s.ask(s.issue, "/build resume --budget 30") // it must not start the call again
	release()
	s.contains(s.finish(), "| plan | 1 model unavailable, 1 passed | medium ← large |", "(0 of 50 repair rounds used)")
}
