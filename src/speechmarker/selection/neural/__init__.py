"""The neural rankers, on one network core whose leading axis is the fold."""
