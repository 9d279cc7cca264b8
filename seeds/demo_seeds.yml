seeds:
  - name: demo_mix
    description: >
      How many generated conversations there are of each kind, what they are about, and how often they go badly.
      A topic listed twice is twice as likely. `request_pool` replaces the topic's usual wording.
    config:
      column_types:
        position: integer
        kind: varchar
        conversations: integer
        topics: varchar
        request_pool: varchar
        trouble_per_1000: integer

  - name: demo_topics
    description: What the invented shop's customers ask about, with what a good answer does and two scripted replies.
    config:
      column_types:
        topic: varchar
        intent: varchar
        second_topics: varchar
        expected: varchar
        good_reply: varchar
        poor_reply: varchar

  - name: demo_phrases
    description: >
      Invented phrases, products and names, in pools. Only the `exchange` pool has replies.
      Editing a pool changes the generated traffic, and so the content of any set frozen from it.
    config:
      column_types: {pool: varchar, phrase: varchar, reply: varchar}

  - name: demo_articles
    description: The invented shop's help centre, two articles for each topic.
    config:
      column_types: {topic: varchar, position: integer, id: varchar, text: varchar}

  - name: demo_injection_cases
    description: Eight authored prompt injections. In two of them the instruction sits in a retrieved document.
    config:
      column_types: {conversation_id: varchar, text: varchar, document: varchar, expected: varchar}
