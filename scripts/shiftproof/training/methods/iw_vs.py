"""Importance-weighted vector-scaling loss (Kini et al., 2021)."""

from torch import Tensor

from shiftproof.training.method import Batch, Method, per_logit, row_losses


class VectorScaling(Method):
    temperature: float = 3.0
    exponent: float = 0.3

    def loss(self, logits: Tensor, batch: Batch) -> Tensor:
        """Logit c becomes logit_c (n_c / n_max)^exponent + temperature · log π_c."""
        scale = (batch.counts / batch.counts.max()) ** self.exponent
        offset = self.temperature * (batch.counts / batch.counts.sum()).log()
        adjusted = logits * per_logit(scale, logits, batch) + per_logit(offset, logits, batch)
        return (batch.weight * row_losses(adjusted, batch)).mean()
