version: 2

seeds:
  - name: support_verdicts
    description: Scripted verdicts for the demo's set. No assistant answered and nobody graded.
    config:
      column_types: {run: varchar, conversation_id: varchar, verdict: varchar}
