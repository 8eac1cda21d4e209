# The standard flow, with each task built test first at a seam that was chosen for it.
extends: standard

each_task:
  - {stage: probe, role: code-probe, produces: candidates, before: task}
  - {stage: seam, role: seam-designer, includes: [candidates], names: [design], produces: seam, before: task}
  - {stage: seam-check, gate: first-line, artifact: seam, pattern: 'SEAM: [^\s,;]+', before: task}
  - {stage: write-tests, role: test-writer, includes: [seam], names: [design], before: task}
  - {stage: red, gate: red, on_failure: write-tests, before: task}
  - {stage: task, role: programmer}
  - {stage: task-checks, gate: checks, on_failure: task, retries: 2}
  - {stage: task-review, role: test-reviewer, names: [seam], on_failure: task, retries: 2}
