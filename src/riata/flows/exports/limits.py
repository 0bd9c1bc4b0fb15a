"""How large an export may be. Rows that share a step or a mapping can multiply a small one."""

from dataclasses import dataclass

from riata.errors import FlowError
from riata.flows.folder import MAX_FILE_BYTES

MAX_UNPACKED_BYTES = 64 << 20
MAX_NESTING = 300
MAX_STEPS = 50_000


@dataclass(slots=True)
class Budget:
    """The steps translated so far, and the bytes of their text and their mappings."""

    steps: int = 0
    size: int = 0

    def spend(self, *, steps: int = 0, size: int = 0) -> None:
        self.steps += steps
        self.size += size
        if self.steps > MAX_STEPS:
            raise _too_large(f"{MAX_STEPS:,} steps")
        if self.size > MAX_FILE_BYTES:
            raise _too_large(f"{MAX_FILE_BYTES >> 20} MB of text")


def _too_large(limit: str) -> FlowError:
    return FlowError(
        f"the export's recipes come to more than the limit of {limit}",
        hint="Split the flow in Dataprep, and export the parts.",
    )
