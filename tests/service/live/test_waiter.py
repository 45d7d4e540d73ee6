"""A waiter keeps one timer through many waits."""

import asyncio
from time import monotonic

from manille.service.api.caller import SPECTATOR
from manille.service.live.waiter import Waiter
from tests.harness.process import PATIENCE


async def woken_in_a_wait_of(seconds):
    waiter = Waiter(SPECTATOR)
    news = waiter.wait(seconds)
    waiter.wake()
    assert await news
    return waiter


async def test_the_timer_of_an_earlier_wait_does_not_cut_a_later_one_short():
    waiter, began = await woken_in_a_wait_of(0.01), monotonic()
    assert not await asyncio.wait_for(waiter.wait(0.1), PATIENCE)
    assert monotonic() - began > 0.09


async def test_a_short_wait_after_a_long_one_ends_in_its_own_time():
    waiter = await woken_in_a_wait_of(3600)
    assert not await asyncio.wait_for(waiter.wait(0.01), PATIENCE)
