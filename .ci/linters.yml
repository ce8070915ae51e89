channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - ruff=0.16.9
  - mypy=2.3.0
  - shellcheck=0.11.0
