- id: whichrules
  name: whichrules
  description: Checks that every rule document for AI agents loads as it was meant.
  entry: whichrules check
  language: rust
  # Moving any file can leave a rule behind.
  pass_filenames: false
  always_run: true
