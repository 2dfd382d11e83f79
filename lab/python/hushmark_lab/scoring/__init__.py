"""Test sets, quality measures and the denoisers to compare."""
