name: Spec
description: Describe a change so that wavestack can build it
body:
  - type: markdown
    attributes:
      value: When the spec is ready, a maintainer comments `/build` to see a plan, or adds the label `ready-for-agent`.
  - type: textarea
    id: summary
    attributes:
      label: Summary
      description: What should change, for whom, and why?
      placeholder: People want to open their list in a spreadsheet, so the app should export it as CSV.
    validations:
      required: true
  - type: textarea
    id: criteria
    attributes:
      label: Acceptance criteria
      description: One list item for each thing that must be true afterwards. Each should be something that a test can show.
      placeholder: |
        - `todo export` prints one row for each item.
        - A field that holds a comma is quoted.
    validations:
      required: true
  - type: textarea
    id: out-of-scope
    attributes:
      label: Out of scope
      description: What should be left alone?
      placeholder: "- Importing CSV"
  - type: input
    id: blocked-by
    attributes:
      label: Blocked by
      description: The issues that must be closed first.
      placeholder: "#12, #15"
  - type: textarea
    id: notes
    attributes:
      label: Notes
      description: Files to start from, designs, and decisions that are already made.
      placeholder: The items are read in lib/items.sh.
