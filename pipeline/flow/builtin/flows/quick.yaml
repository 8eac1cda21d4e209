# Readiness, a plan, the tasks and the gates. No model reviews the work.
planning:
  - {stage: readiness, role: advisor, tier: execution}
  - {stage: plan, role: tech-lead, retries: 2, produces: design}

each_task:
  - {stage: task, role: developer, assigned: true, names: [design]}

each_wave:
  - {stage: checks, gate: checks}
