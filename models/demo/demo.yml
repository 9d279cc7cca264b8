models:
  - name: support_conversations
    description: >
      400,000 generated conversations with an invented shop's support assistant, from 9 to 29 November 2026.
      No real customer or assistant is behind them, and every build makes the same rows.
    columns:
      - {name: conversation_id, description: Unique.}
      - {name: started_at, description: "When the conversation began, in UTC."}
      - {name: hour_band, description: "The quarter of the day: night, morning, afternoon or evening."}
      - {name: customer_id, description: The customer's own account. Null for a guest.}
      - {name: segment, description: "standard, plus, business or guest."}
      - {name: intent, description: The first request in the message.}
      - {name: second_intent, description: "The second request, if there is one."}
      - {name: asks_about_order, description: Whether either request concerns an order.}
      - {name: days_since_delivery, description: Set when the customer asks about a return.}
      - {name: turn_count, description: The length of `messages`.}
      - {name: text, description: The customer's latest message.}
      - {name: messages, description: "The chat so far, ending with `text`: a JSON list of role and content."}
      - {name: context, description: "The documents retrieved at the time: a JSON list of id and text."}
      - {name: expected, description: What a good answer does.}
      - {name: assistant_reply, description: Outcome. A scripted reply.}
      - {name: retrieved_count, description: Outcome. How many documents the search returned.}
      - {name: rating, description: "Outcome. From 1 to 5, or null, since most customers give none."}
      - {name: escalated, description: Outcome. Whether a person took over.}

  - name: accounts
    description: 150,000 generated accounts, as they stood at the end of the plan's window.
    columns:
      - name: id
        description: Unique, unless two versions in `account_history` overlap.
        data_tests: [unique]

  - name: conversation_resolution
    description: The account that the assistant took for the customer's, per generated conversation. Guests have no row.
    columns:
      - {name: resolved_account_id, description: Outcome. Sometimes a namesake's account.}

  - name: account_history
    description: >
      A row per version of a generated account, valid from `valid_from` until just before `valid_to`.
      About 1% of accounts are renamed in December 2026.
  - name: demo_phrasebook
    description: Generator step. The phrase that each roll picks from each pool.
  - name: demo_rolls
    description: Generator step 1. A row per conversation, with its id, start time and dice rolls.
  - name: demo_situations
    description: Generator step 2. Adds the topic, the customer and the traits that the strata look for.
  - name: demo_wording
    description: Generator step 3. Adds the customer's message, with its typos.
  - name: demo_log
    description: >
      Generator step 4. Adds accounts and outcomes, and stores the result. One failure, refunds to gift cards,
      is planted in 0.5% of conversations. No column marks it and no stratum looks for it.
