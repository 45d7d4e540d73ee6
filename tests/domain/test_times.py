from datetime import UTC

from hypothesis import given
from hypothesis import strategies as st

from manille.domain.times import format_time, parse_time, to_ms


@given(st.datetimes())
def test_any_moment_is_written_to_the_millisecond_in_utc(moment):
    assert to_ms(moment) == to_ms(moment.replace(tzinfo=UTC))
    assert format_time(to_ms(moment)) == moment.isoformat(timespec="milliseconds") + "Z"
    assert parse_time(format_time(to_ms(moment))) == to_ms(moment)
