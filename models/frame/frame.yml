version: 2

models:
  - name: evalstrata__settings
    description: The plan and the command, for the Python models.
    config:
      enabled: &has_plan "{{ (var('evalstrata_plan', none) is not none or project_name == 'evalstrata') | as_bool }}"
      tags: [evalstrata_draw, evalstrata_score]

  - name: evalstrata__verdict_source
    description: Where the plan's verdicts model is.
    config: {enabled: *has_plan, tags: [evalstrata_score]}

  - name: evalstrata__source
    description: Where the user's models and their SQL are.
    config: &draw {enabled: *has_plan, tags: [evalstrata_draw]}

  - name: evalstrata__members
    description: The ids that each full-query stratum returns.
    config: &scan {enabled: *has_plan, tags: [evalstrata_draw], pre_hook: "{{ evalstrata.use_utc() }}"}

  - name: evalstrata__patterns
    description: Conversations by day and by which filters and discard rules they match.
    config: *scan

  - name: evalstrata__daily_counts
    description: Conversations owned and discarded, by stratum and day.
    config: *draw

  - name: evalstrata__filter_overlaps
    description: Conversations that two filters both match.
    config: *draw

  - name: evalstrata__pool
    description: The lowest-ranked conversation ids of each stratum.
    config: *scan

  - name: evalstrata__row_checks
    description: Counts of missing ids, missing times and suspected repeats.
    config: *scan
