"""Draws and encodes what a case sends."""
