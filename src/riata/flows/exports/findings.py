"""What a person should look at after an import."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "untranslated",
    "input",
    "location",
    "connection",
    "parameter",
    "reference",
    "output",
    "publishing",
    "webhook",
    "secret",
    "disabled",
]


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    subject: str
    """Such as `dataset 'orders'` or `recipe 'clean', step 3`."""
    message: str
    advice: str
