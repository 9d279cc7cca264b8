"""The latest whole days of the traffic."""

from datetime import date, datetime, time, timedelta
from math import ceil

from evalstrata.plan.schema import Window

DAY = timedelta(days=1)
LAST_HOUR = 23


def latest_window(planned: Window, newest: date | datetime | None, today: date) -> Window | None:
    """As long as the plan's window, up to the last whole day. None unless that ends later than the plan's.

    `newest` is the start of the newest conversation, in UTC. Its day may be half loaded, so that day
    counts only if it is over and the data reaches its last hour, or has no hours at all.
    """
    if newest is None:
        return None
    day, filled = (newest.date(), newest.hour == LAST_HOUR) if isinstance(newest, datetime) else (newest, True)
    end = datetime.combine(day + DAY if filled and day < today else day, time.min)
    days = ceil((planned.end - planned.start) / DAY)
    return Window(start=end - days * DAY, end=end) if end > planned.end else None
