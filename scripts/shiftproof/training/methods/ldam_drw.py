"""The margin loss with deferred reweighting (Cao et al., 2019)."""

from shiftproof.training.methods.ldam import MarginLoss


class DeferredReweighting(MarginLoss):
    defer: float = 0.8
