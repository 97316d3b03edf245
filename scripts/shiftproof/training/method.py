"""The interface of a training method. Its defaults are plain empirical risk minimisation."""

from collections.abc import Sequence
from inspect import get_annotations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from shiftproof.arrays import Rows
from shiftproof.errors import InputError
from shiftproof.keys.functions import load_function


class Batch(NamedTuple):
    y: Tensor
    group: Tensor
    """From 0, the commonest; of two, 1 is the minority. Under label shift it equals `y`."""
    weight: Tensor
    """Each row's importance weight: inverse to its group's size, with mean 1 in training."""
    counts: Tensor
    """The training rows in each group."""
    progress: Tensor | float = 0.0
    """The share of the epochs that have ended."""
    by_class: bool = True
    """Whether the groups are the classes."""


class Method(nn.Module):
    """Annotated class attributes are its options. State that changes goes in a buffer.

    `loss` runs inside a CUDA graph, so its shapes must not depend on values, and it must not
    read a tensor's value into Python.
    """

    def options(self) -> dict[str, float]:
        """With those that it inherits from another method."""
        own = [kind for kind in type(self).__mro__ if issubclass(kind, Method)]
        return {name: getattr(self, name) for kind in own[::-1] for name in get_annotations(kind)}

    def fault(self, epochs: int) -> str | None:
        """What is wrong with its options, if anything."""
        return None

    def loss(self, logits: Tensor, batch: Batch) -> Tensor:
        return row_losses(logits, batch).mean()

    def set_groups(self, count: int) -> None:
        """Size any buffer that has an entry for each group, before training."""

    def rows(self, groups: Sequence[Rows], progress: float) -> Rows:
        """What to train on in the epoch that starts at `progress`, from 0 to 1."""
        return np.concatenate(groups)

    def adapt(self, network: nn.Module, classes: int = 2) -> None:
        """Change the network in place, before training."""

    def only_last_layer(self, progress: float) -> bool:
        """Once true, the last layer restarts and trains alone, and model selection restarts."""
        return False


class UsersLoss(Method):
    def __init__(self, reference: str, defaults: dict[str, float], given: dict[str, float]) -> None:
        super().__init__()
        self.reference, self.function, self.defaults = reference, load_function(reference), defaults
        # An option with a whole default may be a count, which a float would not do for.
        self.given = {
            name: int(value) if isinstance(defaults[name], int) and value % 1 == 0 else value
            for name, value in given.items()
        }

    def options(self) -> dict[str, float]:
        return self.defaults | self.given

    def loss(self, logits: Tensor, batch: Batch) -> Tensor:
        value = self.function(logits, batch, **self.given)
        if not isinstance(value, Tensor) or value.ndim or not value.requires_grad:
            raise InputError(f"{self.reference} must return one number computed from the logits")
        return value


def row_losses(logits: Tensor, batch: Batch) -> Tensor:
    return cross_entropy(logits, batch.y, reduction="none")


def indicators(codes: Tensor, count: int) -> Tensor:
    """Rows by codes. Unlike `one_hot`, it never waits for the device."""
    return codes[:, None] == torch.arange(count, device=codes.device)


def per_logit(values: Tensor, logits: Tensor, batch: Batch) -> Tensor:
    """Spread a value for each group over the logits.

    Under label shift every row gets `values` itself, as in the methods' papers. Else a row's own
    class gets its own group's, and the other classes the mean of the other groups'.
    """
    groups, classes = len(values), logits.shape[1]
    if groups == classes == 2:
        return torch.where((batch.y != batch.group).unsqueeze(1), values.flip(0), values)
    if batch.by_class:
        return values
    own = values[batch.group, None]
    return torch.where(indicators(batch.y, classes), own, (values.sum() - own) / (groups - 1))


def margins(logits: Tensor, batch: Batch) -> Tensor:
    """The log-odds of the right class: of two, its logit minus the other's."""
    if logits.shape[1] == 2:
        return (logits[:, 1] - logits[:, 0]) * (2 * batch.y - 1)
    own = indicators(batch.y, logits.shape[1])
    return (logits * own).sum(1) - logits.masked_fill(own, -torch.inf).logsumexp(1)


def effective_weights(batch: Batch, beta: float, defer: float) -> Tensor:
    """Each row's (1 − β) / (1 − β^n), of mean 1 over groups; but 1 until `defer` of the epochs."""
    weights = 1 / (1 - beta**batch.counts)
    weights = weights / weights.mean()
    return (weights ** (batch.progress >= defer) if defer else weights)[batch.group]


def undersampled(groups: Sequence[Rows]) -> Rows:
    """Rows come shuffled, so a prefix is a random subset, the same in every epoch."""
    count = min(map(len, groups))
    return np.concatenate([rows[:count] for rows in groups])
