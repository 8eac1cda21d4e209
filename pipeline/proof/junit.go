package proof

import (
	"encoding/xml"
	"regexp"
	"strings"
)

var testCase = regexp.MustCompile(`(?s)<testcase\b(?:[^>"]|"[^"]*")*?(?:/>|>.*?</testcase>)`)

// readJUnit counts the cases, wherever they are in the text, since writers disagree on a suite's totals.
func readJUnit(output string) (r report) {
	r.found = strings.Contains(output, "<testsuite")
	if !r.found {
		return r
	}
	for _, text := range testCase.FindAllString(output, -1) {
		var test struct {
			Failure *struct{} `xml:"failure"`
			Error   *struct{} `xml:"error"`
			Skipped *struct{} `xml:"skipped"`
		}
		err := xml.Unmarshal([]byte(text), &test)
		switch {
		case err != nil || test.Failure != nil || test.Error != nil:
			r.counts.Failed++
		case test.Skipped != nil:
			r.counts.Skipped++
		default:
			r.counts.Passed++
		}
	}
	return r
}
