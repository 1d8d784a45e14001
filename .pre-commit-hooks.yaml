- id: agentsmode-validate
  name: agentsmode validate
  description: Check policy files for errors.
  entry: agentsmode validate
  language: golang
  files: (^|/)\.agents-mode\.yaml$
  require_serial: true
- id: agentsmode-normalize
  name: agentsmode normalize
  description: Check that policy files are in canonical form.
  entry: agentsmode normalize
  args: [--check]
  language: golang
  files: (^|/)\.agents-mode\.yaml$
  require_serial: true
