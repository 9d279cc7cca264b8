"""What the user tells `init`."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    turn: str | int | None = None
    id: str | None = None
    time: str | None = None
    text: str | None = None
    customer: str | None = None
    reply: str | None = None
    role: str | None = None
    order: str | None = None
    stratify_by: str | None = None
    date_order: str | None = None
    time_zone: str = "UTC"
    date: datetime.date | None = None
