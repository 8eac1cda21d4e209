# What /spec does: research and draft, one round of criticism, and the spec that is posted.
planning:
  - {stage: draft, role: spec-writer, produces: draft}
  - {stage: critique, role: spec-critic, includes: [draft], produces: critique}
  - {stage: spec, role: spec-writer, includes: [draft, critique]}
