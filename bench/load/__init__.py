"""The load generator: one thread, one socket a table, and no client library.

It runs on a bare selector, because event loops round their timers to a millisecond, which is about
as long as the move that is being timed.
"""
