"""Splits, preprocessing, classifiers and metrics. These know arrays and nothing of speech."""
