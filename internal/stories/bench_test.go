package stories

import "testing"

// The agent answers at once, so these measure the bot and Gitea alone.
func BenchmarkLabelToStack(b *testing.B) {
	for name, prepare := range map[string]func(*story){
		"1 task":                 func(s *story) { s.on("plan", answers(oneTask)) },
		"4 tasks in 3 waves":     func(*story) {},
		"50 tasks in 1 wave":     func(s *story) { s.wide(50) },
		"4 tasks and 5000 files": (*story).grow,
	} {
		b.Run(name, func(b *testing.B) {
			s := start(b, quick, nil)
			prepare(s)
			for b.Loop() {
				s.trigger()
				s.waitForLabel("review")
			}
		})
	}
}

// grow pushes 5000 files of 4 KiB to the trunk.
func (s *story) grow() {
	s.git(`git checkout --quiet main
		for n in $(seq 5000); do mkdir -p src/$((n / 100)); printf '%4096d' $n >src/$((n / 100))/$n.c; done
		git add . && git commit --quiet -m Grow && git push --quiet`)
}
