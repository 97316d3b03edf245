"""The training protocol: its only definition.

A new setting is one more line. Its default must train as before, for older records take it.
"""

import re
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

T = TypeVar("T")


def setting(default: T, title: str, *, compared: bool = True, **limits: float) -> T:
    """`limits` are pydantic's. Runs can be compared if they agree in each `compared` setting."""
    return field(default=default, metadata={"title": title, "compared": compared, **limits})


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The defaults are the published protocol, from Appendix D and its authors' repository."""

    epochs: int = setting(400, "Epochs", ge=1, le=100_000)
    batch_size: int | None = setting(64, "Batch size", ge=1)
    learning_rate: float = setting(0.001, "Learning rate", gt=0)
    momentum: float = setting(0.9, "Momentum", ge=0, lt=1)
    clip_norm: float | None = setting(None, "Gradient norm clipped at", gt=0)
    width: int = setting(64, "Channels of the first layer", ge=1, le=1024)
    initialisation: Literal["torch", "he"] = setting("torch", "Initialisation")
    network: str | None = setting(None, "Other network")
    precision: Literal["auto", "fp32", "bf16"] = setting("auto", "Precision", compared=False)
    optimizer: Literal["sgd", "adamw"] = setting("sgd", "Optimiser")
    weight_decay: float = setting(0.0, "Weight decay", ge=0)
    schedule: Literal["constant", "step", "cosine"] = setting("constant", "Schedule")
    step_decay: float = setting(0.1, "Factor of each step", gt=0, le=1)
    warmup: int = setting(0, "Epochs of warm-up", ge=0)
    augment: bool = setting(False, "Crops and flips")
    keep_weights: bool = setting(False, "Weights kept", compared=False)

    @property
    def resnet_depth(self) -> int | None:
        """If `network` names a built-in ResNet."""
        found = re.fullmatch(r"resnet(8|14|20|32|44|56|110)", self.network or "")
        return int(found[1]) if found else None

    def compared(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TITLES}

    def departures(self) -> dict[str, Any]:
        """Where it differs from the published protocol."""
        published = Protocol().compared()
        return {name: value for name, value in self.compared().items() if value != published[name]}


FIRST_SETTINGS = 9
"""Those of the first release. A later one enters a name or a report only where it is changed,
so that adding it hides no checkpoint."""
LATER = {f.name: f.default for f in fields(Protocol)[FIRST_SETTINGS:]}
TITLES = {f.name: f.metadata["title"] for f in fields(Protocol) if f.metadata["compared"]}
