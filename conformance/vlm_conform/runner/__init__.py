"""Takes cases from the catalogue to their results."""
