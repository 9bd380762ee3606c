"""One module for each way of showing results. Each works from the results document alone."""
