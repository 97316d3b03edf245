"""What a report says of a data set."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from shiftproof.data.sizes import halves

CIFAR = "CIFAR-10"


@dataclass(frozen=True, kw_only=True)
class About:
    name: str
    shift: Literal["label", "group"]
    majority: str
    minority: str
    """The names of the two groups, or of the two halves of them."""
    positive: str
    """The name of the last class."""
    prevalence: float
    """The share of that class."""
    notes: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    """Their names, the commonest first. Under label shift the groups are the classes."""
    profiles: list[list[int]] = field(default_factory=list)
    """Rows by group, for each imbalance that samples may have. By default, the data's own."""

    @classmethod
    def of(cls, name: str, classes: list[str], groups: list[str] | None, **more: Any) -> Self:
        balanced, kind = groups or classes, "groups" if groups else "classes"
        majority, minority = (
            part[0] if len(part) == 1 else f"the {len(part)} {word} {kind}"
            for part, word in zip(halves(balanced), ("commonest", "rarest"), strict=True)
        )
        return cls(
            name=name,
            shift="group" if groups else "label",
            majority=majority,
            minority=minority,
            positive=classes[-1],
            classes=classes,
            groups=balanced,
            **more,
        )

    @property
    def is_cifar(self) -> bool:
        return self.name == CIFAR
