"""A worker process: questions come in on standard input and answers go out on standard output.

It ends as soon as its input closes, so it cannot outlive the server, however that dies.
"""

import os
import pickle
import struct
import sys
import traceback
from collections.abc import Sequence
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import BinaryIO, NamedTuple

from manille.bots import choose
from manille.bots.analysis import Analysis, analyse
from manille.bots.priority import give_way
from manille.domain import Action, Event, Rules, View

# Ctrl-C reaches the whole process group, and is the server's to handle.
COMMAND = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from manille.bots.worker import main; main()"
)
HEADER = struct.Struct("!I")


class MoveWanted(NamedTuple):
    view: View
    events: Sequence[Event]
    seed: int
    until: float | None  # on the monotonic clock, which all processes share


class AnalysisWanted(NamedTuple):
    rules: Rules
    events: Sequence[Event]


Question = MoveWanted | AnalysisWanted
Answer = Action | Analysis | None  # None says "ready" at first, and later "that failed"


def framed(message: Question | Answer) -> bytes:
    body = pickle.dumps(message)
    return HEADER.pack(len(body)) + body


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not pass for an answer
    questions = SimpleQueue[Question]()
    Thread(target=_listen, args=[questions], daemon=True).start()  # it sees the input close
    _get_ready()
    # Only now: at a low priority, loading and compiling would take minutes on a busy machine.
    give_way()
    _send(answers, None)
    while True:
        _reply(answers, questions.get())


def _listen(questions: SimpleQueue[Question]) -> None:
    try:
        while len(header := sys.stdin.buffer.read(HEADER.size)) == HEADER.size:
            (size,) = HEADER.unpack(header)
            if len(body := sys.stdin.buffer.read(size)) < size:
                break
            questions.put(pickle.loads(body))
    finally:
        os._exit(0)


def _get_ready() -> None:
    try:
        from manille.bots.expert import warm_up

        warm_up()
    except Exception:
        traceback.print_exc()
        os._exit(1)


def _reply(answers: BinaryIO, question: Question) -> None:
    answer: Answer = None
    try:
        if isinstance(question, AnalysisWanted):
            answer = analyse(question.rules, question.events)
        else:
            view, events, seed, until = question
            seconds = None if until is None else until - monotonic()
            answer = choose("expert", view, events, seed, seconds=seconds)
    except Exception:
        traceback.print_exc()
    _send(answers, answer)


def _send(answers: BinaryIO, answer: Answer) -> None:
    try:
        answers.write(framed(answer))
        answers.flush()
    except BrokenPipeError:  # the server has gone
        os._exit(0)
