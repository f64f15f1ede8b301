stream: sentences
fallback: Sorry, I cannot answer that. Please write to our staff.
mandatory:
  - type: facts-match
  - type: no-sensitive-data
