"""Installs and starts real servers on a CPU, for testing vlm-conform. Not shipped."""
