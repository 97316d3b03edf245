"""Which data to collect: cross-validated gains, and forecasts."""
