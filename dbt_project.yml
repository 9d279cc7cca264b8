name: evalstrata
version: 0.1.0
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: evalstrata_demo

flags:
  send_anonymous_usage_stats: false

# The demo is on the paths only under its own profile, so a project that installs the package never sees it.
model-paths:
  - models/frame
  - models/marts
  - python_models
  - "{{ 'models/demo' if target.profile_name == 'evalstrata_demo' else 'none' }}"
seed-paths: ["{{ 'seeds' if target.profile_name == 'evalstrata_demo' else 'none' }}"]
test-paths: [tests/data]
