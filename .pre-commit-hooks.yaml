# The hooks that pre-commit offers. They build with Cargo: a Python hook would hide the project's own environment.
- id: verdiff
  name: verdiff
  description: Refuse a commit that the project's tests do not prove.
  entry: verdiff verify --staged --skip-empty
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
