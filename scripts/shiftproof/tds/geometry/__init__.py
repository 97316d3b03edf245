"""Cones, hulls, spans, polynomials and confidence sets: what the learners compute with."""
