"""The self-contained pages: one run, and the matrix of several."""
