# The hooks run the `rulelens` on the PATH: pre-commit cannot install one crate of a Cargo workspace.
- id: rulelens-check
  name: rulelens check
  description: Prove faults in rule bases
  entry: rulelens check
  language: system
  files: \.(rulebase|dmn|clp|uvl|pict|acts)$
  # One process sees all the files, so that an import is judged together with its importers.
  require_serial: true

- id: rulelens-fmt
  name: rulelens fmt
  description: Format rule bases
  entry: rulelens fmt
  language: system
  files: \.rulebase$
