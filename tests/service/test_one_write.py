"""An answer's head waits for its body, and for nothing else."""

from manille.service.server.one_write import OneWrite

HEAD = b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\n"


class Written(list):
    write = list.append

    def close(self):
        self.append(None)


def after(*parts):
    written = Written()
    answer = OneWrite(written)
    for part in parts:
        answer.close() if part is None else answer.write(part)
    return written


def test_a_head_goes_with_the_start_of_its_body():
    assert after(HEAD, b"ab", b"cd") == [HEAD + b"ab", b"cd"]


def test_a_stream_is_never_held_whatever_it_says():
    head = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n"
    assert after(head, HEAD) == [head, HEAD]


def test_an_answer_that_fails_after_its_head_still_sends_that():
    assert after(HEAD, None) == [HEAD, None]
