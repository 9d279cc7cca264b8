name: help_centre
profile: help_centre

flags:
  send_anonymous_usage_stats: false

vars:
  evalstrata_plan:
    name: help_2026_11
    seed: 11
    window: {start: 2026-11-01, end: 2026-11-08}
    conversations: conversations
    outcome_columns: []
    classes: classes.yaml
    strata:
      - name: how_to
        rubric: Passes if the steps match the help centre.
        target: 8
      - name: other
        rubric: Passes if the assistant deals with the request or hands it over.
