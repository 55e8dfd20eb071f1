"""Users' spreadsheets, turned into one validated manifest."""
