"""Decoding, resampling and voice activity."""
