"""The OpenAPI document, and the page that shows it."""

from litestar.types import ControllerRouterHandler


def documentation_routes() -> list[ControllerRouterHandler]:
    return []
