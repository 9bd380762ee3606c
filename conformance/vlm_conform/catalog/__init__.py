"""YAML files to typed cases."""
