# An advisor and a tech lead before the work, two reviews of each wave, and QA on the whole.
planning:
  - {stage: readiness, role: advisor, advises: true}
  - {stage: plan, role: tech-lead, retries: 2, produces: design}

each_task:
  - {stage: task, role: developer, assigned: true, names: [design]}

each_wave:
  - {stage: checks, gate: checks, on_failure: rework, retries: 2}
  - {stage: code-review, role: code-reviewer, names: [design], on_success: done, on_failure: rework, retries: 2}
  - {stage: security-review, role: security-reviewer, beside: code-review}
  - {stage: rework, role: developer, names: [design], on_success: checks}

finished_stack:
  - {stage: qa, role: qa, names: [design], on_failure: qa-fix, retries: 3}
  - {stage: final-checks, gate: checks, on_success: done}
  - {stage: qa-fix, role: developer, names: [design]}
  - {stage: fix-checks, gate: checks, on_failure: qa-fix, retries: 2}
  - {stage: fix-review, role: code-reviewer, over_lines: 50, on_success: qa, on_failure: qa-fix, retries: 1}
