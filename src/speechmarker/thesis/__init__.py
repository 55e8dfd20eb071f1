"""The experiments of Ke (2024) and Chung, and their tables and figures beside the published ones."""
