"""A conformance and regression suite for vision-language-model servers."""

__version__ = "0.1.0"
