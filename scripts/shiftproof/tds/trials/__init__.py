"""Seeded trials of the learners on simulated concepts, and the tables that they give."""
