"""A run as one JSON document, and what follows from it."""
