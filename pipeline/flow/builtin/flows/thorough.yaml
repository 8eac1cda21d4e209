# The standard flow, with research, a diagnosis before each retry, a simplifier and an architecture review.
extends: standard

planning:
  - {stage: research-lead, role: research-lead, produces: questions}
  - {stage: research, role: researcher, for_each: questions, at_most: 3, produces: research}
  - {stage: plan, includes: [research]}

each_task:
  - {stage: task, on_failure: diagnose}
  - {stage: diagnose, role: debugger, produces: diagnosis, on_success: task}

each_wave:
  - {stage: simplify, role: simplifier, after: checks}
  - {stage: recheck, gate: checks, on_failure: rework, retries: 2, after: simplify}
  - {stage: architecture-review, role: architect, names: [design], beside: code-review}
  - {stage: rework, on_success: recheck}
