"""What a connection is sent in one round of the loop goes out as one write."""

import asyncio

import pytest

from manille.service.server.one_write import MOST_HELD_BYTES, OneWrite

HEAD = b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\n"
CLOSED = None


class Written(list):
    write = list.append
    get_write_buffer_size = list.__len__

    def close(self):
        self.append(CLOSED)

    abort = close

    def is_closing(self):
        return CLOSED in self


def writing(*parts):
    written = Written()
    transport = OneWrite(written)
    for part in parts:
        transport.write(part)
    return transport, written


async def test_a_head_goes_with_its_body_in_the_next_round():
    transport, written = writing(HEAD, b"ab")
    await asyncio.sleep(0)
    transport.write(b"cd")
    await asyncio.sleep(0)
    assert written == [HEAD + b"ab", b"cd"]


async def test_much_is_never_held_so_that_a_slow_reader_pauses_its_writer():
    body = b"x" * MOST_HELD_BYTES
    _, written = writing(HEAD, body, b"end")
    assert written == [HEAD + body]
    await asyncio.sleep(0)
    assert written == [HEAD + body, b"end"]


@pytest.mark.parametrize("end", [OneWrite.close, OneWrite.abort])
async def test_ending_a_connection_sends_what_is_held_first(end):
    transport, written = writing(HEAD)
    end(transport)
    await asyncio.sleep(0)
    assert written == [HEAD, CLOSED]


async def test_nothing_is_written_to_a_connection_that_has_been_lost():
    _, written = writing(HEAD)
    written.close()
    await asyncio.sleep(0)
    assert written == [CLOSED]
