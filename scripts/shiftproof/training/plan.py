"""What one job trains: one method and one seed, at every size."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from shiftproof.data.sizes import Size, Wanted, resolve
from shiftproof.keys.digests import key_of
from shiftproof.training.protocol import LATER, Protocol

if TYPE_CHECKING:  # the Snakefile makes plans, and starts faster without numpy
    from shiftproof.data.prepared import Prepared

STEPS_PER_EPOCH = 128
"""Without a set batch size, a pass over all the data takes one to two times this many steps."""


@dataclass(frozen=True)
class Plan(Protocol):
    method: str
    """A name in the registry, or a user's `file.py:function`."""
    seed: int
    sizes: list[Wanted]
    _: KW_ONLY
    options: dict[str, float] = field(default_factory=dict)
    """Those not given take the method's defaults."""
    description: str = ""
    """For the report. By default, the first line of the method's docstring."""
    code_hash: str = ""
    data_key: str = ""

    @classmethod
    def parse(cls, values: dict[str, Any]) -> Self:
        return replace(cls(**values), sizes=[(size[0], size[1]) for size in values["sizes"]])

    @property
    def label(self) -> str:
        return self.method.rpartition(":")[2]

    @property
    def users_functions(self) -> list[str]:
        return [name for name in (self.method, self.network) if name and ":" in name]

    def is_swept(self, plans: Iterable["Plan"]) -> bool:
        """Whether `plans`, which hold it, run its method and seed with other settings too."""
        return sum((other.label, other.seed) == (self.label, self.seed) for other in plans) > 1

    def portable(self) -> Self:
        """Without the paths of users' files, whose code is in `code_hash`."""
        network = self.network and self.network.rpartition(":")[2]
        return replace(self, method=self.label, network=network)

    @property
    def name(self) -> str:
        """The job's file name, which changes with anything that could change its result."""
        values = asdict(self.portable())
        for later, default in LATER.items():
            if values[later] == default:
                del values[later]
        return f"{self.label}-{self.seed}-{key_of(values)}"

    def resolved_sizes(self, data: "Prepared") -> list[Size]:
        return resolve(self.sizes, data.available, (data.about.majority, data.about.minority))

    def resolved_batch_size(self, data: "Prepared") -> int:
        rows = max(16, sum(data.available) // STEPS_PER_EPOCH)
        return self.batch_size or 1 << (rows.bit_length() - 1)
