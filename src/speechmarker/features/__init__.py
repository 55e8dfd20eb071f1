"""The feature sets: a module for each, named in `registry`."""
