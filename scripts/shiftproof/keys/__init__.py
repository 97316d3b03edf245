"""Keys: short names for exactly the settings, data and code that decide a result."""
