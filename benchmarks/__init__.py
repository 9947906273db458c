"""Measurements of accuracy and speed. They are run from a checkout, and are not part of the package."""
