"""The kinds of value that a plan, and other files that users write, are made of."""

from datetime import UTC, date, datetime
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    StringConstraints,
)

MOST_CASES = 100_000
CONTENT_COLUMNS = ("text", "messages", "context")


def _plain_identifier(name: str) -> str:
    if not (name.isascii() and name.isidentifier() and len(name) <= 100):
        raise ValueError(
            f"{name!r} is not a plain identifier. Use up to 100 letters, digits and underscores, "
            "and do not start with a digit"
        )
    return name


def _utc(value: object) -> datetime:
    if not isinstance(value, str | date):
        raise ValueError("write a date such as 2026-11-09")
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f"{value!r} is not a date. Write year-month-day, such as 2026-11-09") from None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


Name = Annotated[str, AfterValidator(_plain_identifier)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrase = Annotated[Text, Field(max_length=60)]
Pattern = Annotated[str, Field(min_length=1)]
Moment = Annotated[datetime, BeforeValidator(_utc)]
Count = Annotated[StrictInt, Field(ge=1, le=MOST_CASES)]
Positive = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
Minutes = Annotated[Positive, Field(multiple_of=0.05)]
Rate = Annotated[float, Field(strict=True, ge=0, le=1)]
Day = Annotated[date, BeforeValidator(lambda value: _utc(value).date())]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
