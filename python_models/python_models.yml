version: 2

models:
  - name: evalstrata__plan
    description: The strata of the validated plan.
    config:
      enabled: &has_plan "{{ (var('evalstrata_plan', none) is not none or project_name == 'evalstrata') | as_bool }}"
      # Only DuckDB runs these models itself. See macros/materializations.sql.
      materialized: &python >-
        {{ 'table' if target.type == 'duckdb'
        else 'evalstrata_local' if var('evalstrata_local_python', false) else 'evalstrata_kept' }}
      tags: [evalstrata_draw, evalstrata_score]

  - name: evalstrata__checks
    description: The columns of the conversations model, once they and the strata have passed their checks.
    config: &draw {enabled: *has_plan, materialized: *python, tags: [evalstrata_draw]}

  - name: evalstrata__allocation
    description: The computed and the agreed number of cases for each stratum.
    config: *draw

  - name: evalstrata__draw
    description: The draft's manifest, or how today's draw compares with the frozen set.
    config:
      enabled: *has_plan
      materialized: *python
      tags: [evalstrata_draw]
      pre_hook: "{{ evalstrata.refuse_partial_freeze() }}"

  - name: evalstrata__sets
    description: The manifest of every frozen set and of the current draft.
    config: &score {enabled: *has_plan, materialized: *python, tags: [evalstrata_score]}

  - {name: evalstrata__set_slices, description: The slices of every set., config: *score}
  - {name: evalstrata__set_cases, description: The cases of every set., config: *score}
  - {name: evalstrata__set_overlaps, description: The overlaps of every set., config: *score}
  - {name: evalstrata__run_verdicts, description: The cases that passed and failed in each run., config: *score}
  - {name: evalstrata__run_dates, description: The date and order of each run., config: *score}
  - {name: evalstrata__measured_shares, description: Every measurement of each set's shares., config: *score}
  - {name: evalstrata__run_shifts, description: Each run under frozen and current shares., config: *score}
  - {name: evalstrata__slice_rates, description: Pass rates by run and slice., config: *score}
  - {name: evalstrata__run_rates, description: Weighted pass rates by run., config: *score}
  - {name: evalstrata__gate_checks, description: Gate results by run., config: *score}

  - name: evalstrata__latest_window
    description: The latest whole days of the traffic, for drift and discovery.
    config: {enabled: *has_plan, materialized: *python, tags: [evalstrata_drift]}

  - name: evalstrata__found_clusters
    description: Clusters of troubled conversations, as the library found them.
    config:
      enabled: >-
        {{ (var('evalstrata_plan', var('evalstrata_demo_plan', none) if project_name == 'evalstrata' else none)
        ['discovery'] is mapping) | as_bool }}
      materialized: *python
      tags: [evalstrata_discovery]
