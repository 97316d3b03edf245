"""The interface of a training method. Its defaults are plain empirical risk minimisation."""

from inspect import get_annotations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from shiftproof.arrays import Rows
from shiftproof.errors import InputError
from shiftproof.training.plugins import load_function


class Batch(NamedTuple):
    y: Tensor
    group: Tensor
    """0 for the majority and 1 for the minority; under label shift it equals `y`."""
    weight: Tensor
    """Each row's importance weight: inverse to its group's size, with mean 1 in training."""
    counts: Tensor
    """The training rows in each of the two groups."""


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

    def rows(self, majority: Rows, minority: Rows, progress: float) -> Rows:
        """What to train on in the epoch that starts at `progress`, from 0 to 1."""
        return np.concatenate([majority, minority])

    def adapt(self, network: nn.Module) -> None:
        """Change the network in place, before training."""

    def only_last_layer(self, progress: float) -> bool:
        """Once true, the last layer restarts and trains alone, and model selection restarts."""
        return False


class UsersLoss(Method):
    def __init__(self, reference: str) -> None:
        super().__init__()
        self.reference, self.function = reference, load_function(reference)

    def loss(self, logits: Tensor, batch: Batch) -> Tensor:
        value = self.function(logits, batch)
        if not isinstance(value, Tensor) or value.ndim or not value.requires_grad:
            raise InputError(f"{self.reference} must return one number computed from the logits")
        return value


def row_losses(logits: Tensor, batch: Batch) -> Tensor:
    return cross_entropy(logits, batch.y, reduction="none")


def per_logit(values: Tensor, batch: Batch) -> Tensor:
    """Spread a value for each group over the logits: a row's own class gets its own group's.

    Under label shift every row gets `values` itself, as in the methods' papers.
    """
    swapped = (batch.y != batch.group).unsqueeze(1)
    return torch.where(swapped, values.flip(0), values)


def margins(logits: Tensor, batch: Batch) -> Tensor:
    """The right class's logit minus the other's."""
    return (logits[:, 1] - logits[:, 0]) * (2 * batch.y - 1)


def undersampled(majority: Rows, minority: Rows) -> Rows:
    """Rows come shuffled, so a prefix is a random subset, the same in every epoch."""
    count = min(len(majority), len(minority))
    return np.concatenate([majority[:count], minority[:count]])
