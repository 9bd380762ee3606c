# A baseline of format 1, with every key.
format: 1
model: simulated-vlm
failures:
  - case: saved/old-card[mislabelled]
    kind: http-error
    reason: The decoder trusts the declared type.
    link: https://example.com/tracker/12
    expires: 2999-01-31
  - case: geometry/1x1
    kind: [crash, stall]
    flaky: true
passed:
  - drift/image-tokens
  - saved/card[true-type]
measurements:
  drift/eye-chart:
    smallest_number_px: 11.3
    smallest_number_px_low: 9.5
    smallest_number_px_high: 12.7
  drift/image-tokens:
    prompt_tokens_512x512: 84
