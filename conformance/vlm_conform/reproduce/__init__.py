"""Works on a failure after the run: sends it again, or shrinks it."""
