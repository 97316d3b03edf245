"""One row for each claim of the two sources, with a verdict by a stated rule."""
