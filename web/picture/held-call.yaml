# The policy behind docs/images/held-call.png. take.mjs proposes the calls of held-call.json.
generator: ollama:unused
mandatory: [{ type: facts-match }]
actions:
  lookup_order: { readOnly: true }
  issue_refund:
    mandatory:
      - { type: called-before, tool: lookup_order }
      - { type: arguments-grounded }
      - { type: arguments-match, schema: { properties: { amount: { maximum: 100 } } }, onFail: review }
