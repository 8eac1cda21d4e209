package plan_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wavestack/internal/textfile"
	"wavestack/pipeline/plan"
)

var fuzzSeeds = []string{
	`tasks:
  - { id: 001 , title: One , files: [ api/user.go , go.mod ] , criteria: [ AC-1 ] }
  - { id: 002 , title: Two , depends_on: [ 001 ] }
  - &part { id: 002.001 , parent: 002 , title: Three , files: [ web/ , "**/*.{css,js}" ] }
  - { <<: *part , id: 002.002 , reading: [ README.md ] }`,
	`{ "tasks": [ { "id": "a" , "title": "\ud83d\udcda" , "files": [ "a\/[b].go" ] } , { "id": "b" , "title": "B" , "depends_on": [ "a" ] } ] }`,
}

var fuzzWords = []string{"", "001", "002", "002.001", "null", "*part", "&part", "[]", "{}", `".."`, `"a/../../b"`, `"/"`, `"."`, `"{a,{b,}}/"`, `"["`, "\n---\n", "!!binary"}

// FuzzLoad has seeds with a few words changed, which make a plain go test a short run that is the same each time.
func FuzzLoad(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		words := strings.Split(fuzzSeeds[i%len(fuzzSeeds)], " ")
		for range min(i/len(fuzzSeeds), 1+random.IntN(2)) {
			words[random.IntN(len(words))] = fuzzWords[random.IntN(len(fuzzWords))]
		}
		f.Add(strings.Join(words, " "))
	}
	f.Fuzz(func(t *testing.T, text string) {
		var content struct {
			Tasks []plan.Task `yaml:"tasks"`
		}
		if textfile.DecodeYAML(text, &content) != nil {
			return
		}
		leaves, err := plan.Schedule(content.Tasks)
		if (err == nil) == (len(leaves) == 0) {
			t.Fatalf("%q gave %d leaves and %v", text, len(leaves), err)
		}
		waves := map[plan.ID]int{}
		for _, leaf := range leaves {
			if slices.ContainsFunc(leaf.Needs, func(id plan.ID) bool { return waves[id] == 0 || waves[id] >= leaf.Wave }) {
				t.Errorf("in %q, %s does not follow all that it needs", text, leaf.ID)
			}
			waves[leaf.ID] = leaf.Wave
			if slices.ContainsFunc(slices.Concat(leaf.Files, leaf.Reading), func(file string) bool {
				return !filepath.IsLocal(strings.ReplaceAll(strings.TrimSpace(file), `\`, "/"))
			}) {
				t.Errorf("in %q, %s has a path outside the repository", text, leaf.ID)
			}
		}
	})
}
