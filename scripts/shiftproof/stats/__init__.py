"""Confidence bounds and intervals that several packages share."""
