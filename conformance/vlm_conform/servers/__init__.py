"""Identifies, watches and launches a server."""
