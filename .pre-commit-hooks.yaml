# It names no stages, since no spelling of them suits both pre-commit 3.0 and 4.
- id: viberevert
  name: VibeRevert risk check
  description: Checks the staged changes, or the given range or files, and fails at risk.block_on. Needs viberevert on PATH.
  entry: viberevert hook pre-commit --
  language: system
  types: [] # links and submodules too
  always_run: true # a change that only deletes has no files
  require_serial: true
  verbose: true # or findings below risk.block_on would not be shown
