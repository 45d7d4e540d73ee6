"""The base of every feature's controller."""

from functools import cached_property
from typing import Any

from litestar import Controller, HttpMethod
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler, HTTPRouteHandler
from litestar.types import ExceptionHandlersMap

EVENT_STREAM = "text/event-stream"


class ApiController(Controller):
    """A handler's name is its operation's id, and its docstring the description.

    Two of its options are for the OpenAPI document: `errors`, the codes that it can give beyond
    those of any request, and `answer`, the type of an answer that it has already encoded.
    """

    response_headers = {  # noqa: RUF012
        "cache-control": "private, no-cache",
        "vary": "Authorization, Manille-Player",
    }

    def get_route_handlers(self) -> list[BaseRouteHandler]:
        """Whatever answers GET also answers HEAD, but for a stream."""
        handlers = super().get_route_handlers()
        for handler in handlers:
            assert isinstance(handler, HTTPRouteHandler)
            if HttpMethod.GET in handler.http_methods and handler.media_type != EVENT_STREAM:
                handler.http_methods.add("HEAD")
        return handlers


class BusyRoute(HTTPRouteHandler):
    """Like `@route`, but without two things that Litestar does again for each request.

    It would copy the handler for each guard, and gather the exception handlers of all its layers.
    """

    def resolve_exception_handlers(self) -> ExceptionHandlersMap:
        return self._exception_handlers

    @cached_property
    def _exception_handlers(self) -> ExceptionHandlersMap:
        return super().resolve_exception_handlers()

    async def authorize_connection(self, connection: ASGIConnection[Any, Any, Any, Any]) -> None:
        for guard in self.resolve_guards():
            await guard(connection, self)  # type: ignore[misc]
