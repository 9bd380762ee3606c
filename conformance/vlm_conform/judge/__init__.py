"""Pure functions from what was sent and what came back to findings."""
