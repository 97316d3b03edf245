"""What a report says of a data set."""

from dataclasses import dataclass, field
from typing import Literal

CIFAR = "CIFAR-10"


@dataclass(frozen=True, kw_only=True)
class About:
    name: str
    shift: Literal["label", "group"]
    majority: str
    minority: str
    """The names of the two groups, which under label shift are the classes."""
    positive: str
    """The name of class 1."""
    prevalence: float
    """The share of class 1."""
    notes: list[str] = field(default_factory=list)

    @property
    def is_cifar(self) -> bool:
        return self.name == CIFAR
