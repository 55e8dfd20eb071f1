"""Measures of the voice, from samples at the study's one rate: a module for each algorithm."""
