package tamper

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/pipeline/proof"
)

var (
	// These match a file that a command runs, itself or through a program that reads it. One that it only checks, as in sh -n FILE, is product code.
	started  = regexp.MustCompile(`(?m)(?:^|[;&|(]|": "|\b(?:then|do|exec))[ \t@-]*(?:\w+=\S* +)*(?:\. +)?["']?([\w./-]+)`)
	passedOn = regexp.MustCompile(`(?:\b(?:(?:ba|z|da)?sh(?: +-[eux]+)*|source|python[\d.]*|node|tsx|ruby|perl|go run) +` +
		`|(?:--config(?:-file)?|--rcfile| -c|\bmake +-f)[ =])["']?([\w./-]+)`)
	toolFolder = regexp.MustCompile(`(^|/)(scripts?|tools|hack|\.?ci)/`)
	runner     = regexp.MustCompile(`(^|/)run[^/]*$`)

	usesMake = regexp.MustCompile(`\bmake\b`)
	usedBy   = map[string]*regexp.Regexp{
		"Makefile": usesMake, "makefile": usesMake, "GNUmakefile": usesMake, "package.json": regexp.MustCompile(`\b(p?npm|yarn|bun)\b`),
	}
)

// Scripts lists the files that the commands run, directly or through make, package.json
// or another script. Through those it follows only what lies in a folder of tools or of
// tests, since a Makefile and a test start the product too.
func Scripts(commands, paths []string, read func(file string) (string, error)) ([]string, error) {
	named := func(text string) (files []string) {
		for _, match := range append(started.FindAllStringSubmatch(text, -1), passedOn.FindAllStringSubmatch(text, -1)...) {
			// A test that a command names is still a test, to which more may be added.
			if file := path.Clean(match[1]); slices.Contains(paths, file) && (!proof.HasTestName(file) || toolFolder.MatchString(file) || runner.MatchString(file)) {
				files = append(files, file)
			}
		}
		return files
	}
	all := strings.Join(commands, "\n")
	scripts := named(all)
	unread := slices.Clone(scripts)
	for _, file := range paths {
		if usedBy[file] != nil && usedBy[file].MatchString(all) {
			unread = append(unread, file)
		}
	}
	for ; len(unread) > 0; unread = unread[1:] {
		text, err := read(unread[0])
		if err != nil {
			return nil, err
		}
		for _, file := range named(text) {
			if !slices.Contains(scripts, file) && (toolFolder.MatchString(file) || proof.IsTest(file)) {
				scripts, unread = append(scripts, file), append(unread, file)
			}
		}
	}
	return scripts, nil
}
