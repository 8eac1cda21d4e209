package proof

import (
	"regexp"
	"strconv"
	"strings"
)

// Most runners end with a line of numbers and words, in one of three orders.
var (
	// numberFirst is "3 passed, 1 skipped".
	numberFirst = regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^=* ?\d+ \w+(, \d+ \w+)* in [\d.]+s.*`,                       // pytest
		`^Tests: +\d+ .*total`,                                        // jest
		`^ +Tests +\d+ .*\(\d+\)$`,                                    // vitest
		`^ +\d+ (passing \(.*\)|failing|pending)$`,                    // mocha
		`^test result: .*`,                                            // cargo
		`^\d+ (examples?|runs|tests?), (\d+ \w+, )?\d+ failures?\b.*`, // rspec, minitest, bats
		`^\d+ (tests? )?(passed|failed)(, \d+ \w+)*\.?$`,              // scripts
	}, "|"))
	numberAndWord = regexp.MustCompile(`(\d+) (?:tests? )?([a-z]+)`)
	// wordFirst is node's "# pass 3".
	wordFirst = regexp.MustCompile(`(?m)^(?:#|ℹ) (pass|fail|skipped|todo) +(\d+)$`)
	// emptyFile is a file without tests, which node counts as one test that passed.
	emptyFile = regexp.MustCompile(`(?m)^(ok \d+ -|✔) \S+\.[cm]?[jt]s( \(.*\))?$`)
	// unittest gives a total, and then "FAILED (failures=1)".
	unittest      = regexp.MustCompile(`(?m)^Ran (\d+) tests? in .*\n\n(.*)`)
	wordAndNumber = regexp.MustCompile(`(?:\(|, )([a-z ]+)=(\d+)`)

	tapPlan = regexp.MustCompile(`(?m)^1\.\.\d+`)
	tapLine = regexp.MustCompile(`(?mi)^(ok|not ok)\b.*?(# (?:skip|todo).*)?$`)
)

func (c *Counts) add(word string, n int) {
	switch strings.ToLower(word) {
	case "pass", "passed", "passing", "ok":
		c.Passed += n
	case "fail", "failed", "failing", "failure", "failures", "error", "errors", "not ok":
		c.Failed += n
	case "skip", "skips", "skipped", "pending", "ignored", "todo", "xfailed", "expected failures":
		c.Skipped += n
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns let only digits through
	return n
}

// withTotal takes those of total that neither failed nor were skipped as passed.
func (c Counts) withTotal(total int) Counts {
	c.Passed = max(c.Passed, total-c.Failed-c.Skipped)
	return c
}

func readSummaries(output string) (r report) {
	for _, line := range numberFirst.FindAllString(output, -1) {
		var counts Counts
		total := 0
		for _, match := range numberAndWord.FindAllStringSubmatch(line, -1) {
			switch match[2] {
			case "example", "examples", "runs", "test", "tests":
				total = number(match[1])
			default:
				counts.add(match[2], number(match[1]))
			}
		}
		r.found, r.counts = true, r.counts.plus(counts.withTotal(total))
	}
	for _, match := range wordFirst.FindAllStringSubmatch(output, -1) {
		r.found = true
		r.counts.add(match[1], number(match[2]))
		if match[1] == "pass" {
			r.counts.Passed -= min(number(match[2]), len(emptyFile.FindAllString(output, -1)))
		}
	}
	for _, summary := range unittest.FindAllStringSubmatch(output, -1) {
		var counts Counts
		for _, match := range wordAndNumber.FindAllStringSubmatch(summary[2], -1) {
			counts.add(match[1], number(match[2]))
		}
		r.found, r.counts = true, r.counts.plus(counts.withTotal(number(summary[1])))
	}
	return r
}

func readTAP(output string) (r report) {
	if r.found = tapPlan.MatchString(output); !r.found {
		return r
	}
	for _, match := range tapLine.FindAllStringSubmatch(output, -1) {
		if match[2] != "" {
			r.counts.Skipped++
		} else {
			r.counts.add(match[1], 1)
		}
	}
	return r
}
