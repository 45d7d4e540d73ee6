"""Files and pages that a browser may keep: Litestar's static files, with ETags and 304."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from anyio import AsyncFile
from litestar import Request, Response, Router, route
from litestar.exceptions import MethodNotAllowedException, NotFoundException
from litestar.file_system import BaseLocalFileSystem
from litestar.response.base import ASGIResponse
from litestar.response.file import ASGIFileResponse
from litestar.static_files import create_static_files_router
from litestar.types import FileInfo, PathType

AnyRequest = Request[Any, Any, Any]

# Not from `mimetypes`, which on some systems calls JavaScript plain text.
MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}

_HEADERS = {
    # File names carry no version, so a browser must ask again, or it would mix two releases.
    "cache-control": "no-cache",
    "x-content-type-options": "nosniff",
}
_ALLOW = {"allow": "GET, HEAD, OPTIONS"}
_ROOT = Path("/")


class _ListedFiles(BaseLocalFileSystem):
    """A file system of the given files alone, so that no request names a path on disk."""

    def __init__(self, files: Mapping[Path, Path]) -> None:
        self._files = files

    async def info(self, path: PathType, **kwargs: Any) -> FileInfo:
        if Path(path) not in self._files:
            raise FileNotFoundError(path)
        return await super().info(self._files[Path(path)])

    async def open(self, file: PathType, mode: str, buffering: int = -1) -> AsyncFile[Any]:
        return await super().open(self._files[Path(file)], mode, buffering)


def static_files(
    path: str, files: Mapping[str, Path], headers: Mapping[str, str], *, weak: bool = False
) -> Router:
    """Serve each of `files` under `path`, by its key."""
    listed = {_ROOT / name: file for name, file in files.items()}
    headers_of = {name: _headers(file.read_bytes(), headers, weak) for name, file in listed.items()}

    async def find_file(request: AnyRequest) -> ASGIResponse | Response[None] | None:
        known = headers_of.get(_ROOT / request.path_params["file_path"])
        if known is None:  # whatever the method
            raise NotFoundException
        if request.method == "OPTIONS":  # Litestar's answer leaves out HEAD
            return Response(None, status_code=204, headers=_ALLOW)
        if request.method in ("GET", "HEAD") and _has_copy(request, known["etag"]):
            return ASGIResponse(status_code=304, headers=known)
        return None

    async def set_headers(response: Any) -> Any:
        if isinstance(response, ASGIFileResponse):
            name = Path(response.file_path)
            response.headers.update(headers_of[name] | {"content-type": MEDIA_TYPES[name.suffix]})
            del response.headers["content-disposition"]
        return response

    @route("/{file_path:path}", http_method=["POST", "PUT", "PATCH", "DELETE"])
    async def refuse_writes() -> None:
        raise MethodNotAllowedException(headers=_ALLOW)

    router = create_static_files_router(
        path,
        directories=[_ROOT],
        file_system=_ListedFiles(listed),
        name=f"manille{path}",
        before_request=find_file,
        after_request=set_headers,
    )
    router.register(refuse_writes)
    return router


def cacheable(
    request: AnyRequest,
    body: bytes,
    media_type: str,
    headers: Mapping[str, str],
    *,
    weak: bool = False,
) -> Response[bytes]:
    """Answer as for a file, with a body that depends on where Manille is mounted."""
    sent = _headers(body, headers, weak)
    if _has_copy(request, sent["etag"]):
        return Response(b"", status_code=304, media_type=media_type, headers=sent)
    return Response(body, media_type=media_type, headers=sent)


def last_segment(request: AnyRequest) -> str:
    """What follows the last slash of the path as it was sent. Litestar drops a trailing slash."""
    return request.scope["raw_path"].partition(b"?")[0].rpartition(b"/")[2].decode("latin-1")


def _headers(body: bytes, own: Mapping[str, str], weak: bool) -> dict[str, str]:
    # Litestar's own ETag comes from the file's place and time, which differ between nodes.
    etag = f'"{sha256(body).hexdigest()[:16]}"'
    return {**_HEADERS, **own, "etag": f"W/{etag}" if weak else etag}


def _has_copy(request: AnyRequest, etag: str) -> bool:
    return etag.removeprefix("W/") in request.headers.get("if-none-match", "")
