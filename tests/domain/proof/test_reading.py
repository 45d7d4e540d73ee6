import json
from random import Random

import pytest

from manille.domain import Concede
from manille.domain.proof import MAX_RECORD_BYTES, Unreadable, Unsound, read_record, verify_record
from manille.infra.signing import is_valid
from tests.domain.games import Table, record_of
from tests.domain.samples import RECORD, SAVED_AS

SAMPLE = RECORD.read_bytes()


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_record_reads_the_same_however_it_was_indented_ordered_and_saved(save):
    backwards = json.loads(SAMPLE, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    assert read_record(save(json.dumps(backwards, indent=4))) == read_record(SAMPLE)


def test_escapes_and_fields_outside_the_events_change_nothing():
    escaped = SAMPLE.replace(b"north", rb"\u006eorth").replace(b'{"version"', b'{"x":1,"version"')
    assert read_record(escaped) == read_record(SAMPLE)


BAD_FILES = {
    "empty": b" \n",
    "cut short": SAMPLE[:5000],
    "broken character": SAMPLE.decode().encode("utf-16")[:5001],
    "not a text file": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81",
    "does not start as JSON": b"<html></html>",
    "not a record": b'{"openapi": "3.1.0"}',
    "format_version 1": SAMPLE.replace(b'"format_version":1', b'"format_version":true'),
    "list of": b'{"format":"manille-record","format_version":1,"game":"x","entries":{}}',
    "one record": SAMPLE + SAMPLE,
    "same key twice": SAMPLE.replace(b'"card":', b'"card":"7C","card":', 1),
    "nested at most": SAMPLE.replace(b'"card":', b'"x":%b,"card":' % (b"[" * 99 + b"]" * 99), 1),
    "16 deep": b'{"a":' * 100_000,
    "objects and lists": b"[" + b"[]," * 600_000 + b"[]]",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_what_is_no_record_is_unreadable_and_says_why(cause):
    with pytest.raises(Unreadable, match=cause):
        read_record(BAD_FILES[cause])


def test_a_huge_file_is_refused_unread():
    with pytest.raises(Unreadable, match="32 MiB"):
        read_record(bytes(MAX_RECORD_BYTES + 1))


def test_no_damage_crashes_the_verifier_or_passes_it():
    honest, random = record_of(Table().sit().play(moves=3).act(Concede()).batches), Random(7)
    scraps = [
        b"null",
        b"1e999",
        b"9" * 5000,
        b"-1",
        b"[]",
        b"{}",
        rb'"\ud800"',
        b'"\\u001b"',
        b'""',
    ]
    for _ in range(3000):
        start = random.randrange(len(honest))
        if random.random() < 0.5:
            damaged = honest[:start] + random.randbytes(1) + honest[start + 1 :]
        else:
            start = honest.find(b'":', start) + 2
            damaged = honest[:start] + random.choice(scraps) + honest[honest.find(b",", start) :]
        try:
            record = read_record(damaged)
            verify_record(record, is_valid)
        except (Unreadable, Unsound) as flaw:
            assert str(flaw).isprintable() and len(str(flaw)) < 400
        else:
            assert record == read_record(honest)
