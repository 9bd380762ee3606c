"""The self-contained pages: one run, the diff of two, and the matrix of several."""
