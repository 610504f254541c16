- id: stilltrue
  name: stilltrue
  description: Fail if an agent's memory file names something that is gone.
  entry: stilltrue check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]

- id: stilltrue-report
  name: stilltrue (what this commit broke)
  description: After a commit, print the memories that it made stale.
  entry: stilltrue git-hook post-commit
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [post-commit]
