"""Cross-validation, fusion, intervals and biomarker tests. These know arrays and nothing of speech."""
