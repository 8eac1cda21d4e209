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
		`^=* ?\d+ \w+(, \d+ (subtests )?\w+)* in [\d.]+s.*`,           // pytest
		`^Tests: +\d+ .*total`,                                        // jest
		`^ +Tests +\d+ .*\(\d+\)$`,                                    // vitest
		`^ +\d+ (passing \(.*\)|failing|pending)$`,                    // mocha
		`^test result: .*`,                                            // cargo
		`^\d+ (examples?|runs|tests?), (\d+ \w+, )?\d+ failures?\b.*`, // rspec, minitest, bats
	}, "|"))
	// scriptSummary is so plain that the code under test may print it too.
	scriptSummary = regexp.MustCompile(`(?m)^\d+ (tests? )?(passed|failed)(, \d+ \w+)*\.?$`)
	numberAndWord = regexp.MustCompile(`(\d+) (?:tests? )?([a-z]+)`)
	// wordFirst is node's "# pass 3".
	wordFirst = regexp.MustCompile(`(?m)^(?:#|ℹ) (pass|fail|skipped|todo) +(\d+)$`)
	// passedFile is a pass under a file's name. In TAP, one that holds tests has them before its "ok".
	passedFile = regexp.MustCompile(`(?m)^(?:# Subtest: .*\nok \d+ -|✔) (\S+\.[cm]?[jt]s)(?: \(.*\))?$`)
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

func readNumberFirst(summary *regexp.Regexp, output string) (r report) {
	for _, line := range summary.FindAllString(output, -1) {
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
	return r
}

func readNode(output string) (r report) {
	for _, match := range wordFirst.FindAllStringSubmatch(output, -1) {
		r.found = true
		r.counts.add(match[1], number(match[2]))
	}
	// Node counts a file without tests as one test that passed. A suite that is named after a file has a heading.
	for _, match := range passedFile.FindAllStringSubmatch(output, -1) {
		if r.counts.Passed > 0 && !strings.Contains(output, "▶ "+match[1]+"\n") {
			r.counts.Passed--
		}
	}
	return r
}

func readUnittest(output string) (r report) {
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
