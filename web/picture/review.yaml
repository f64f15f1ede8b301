# The policy behind docs/images/review.png. The generator is never asked: take.mjs feeds in the drafts of review.json.
generator: ollama:unused
shortCircuit: false
mandatory:
  - type: non-empty
  - { type: max-length, max: 800 }
  - type: facts-match
  - { type: actions-verified, onFail: review }
  - { type: grounded, model: "local:checker", onFail: review }
