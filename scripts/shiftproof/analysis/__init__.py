"""Paired gains, the scorecard and checks of results."""
