- id: driftgate-check
  name: driftgate check
  description: Check that plans still describe the code.
  entry: driftgate check
  language: python
  # A plan drifts when the code changes, so the hook runs whichever files are staged.
  pass_filenames: false
  always_run: true
