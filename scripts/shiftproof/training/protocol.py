"""The training protocol: its only definition.

A new setting is one more line. Its default must train as before, for older records take it.
"""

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

    def compared(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TITLES}

    def departures(self) -> dict[str, Any]:
        """Where it differs from the published protocol."""
        published = Protocol().compared()
        return {name: value for name, value in self.compared().items() if value != published[name]}


TITLES = {f.name: f.metadata["title"] for f in fields(Protocol) if f.metadata["compared"]}
