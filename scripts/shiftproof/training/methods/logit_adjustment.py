"""Logit-adjusted cross-entropy (Menon et al., 2021)."""

from torch import Tensor

from shiftproof.training.method import Batch, Method, per_logit, row_losses


class LogitAdjustment(Method):
    temperature: float = 1.0

    def loss(self, logits: Tensor, batch: Batch) -> Tensor:
        offset = self.temperature * (batch.counts / batch.counts.sum()).log()
        return row_losses(logits + per_logit(offset, logits, batch), batch).mean()
