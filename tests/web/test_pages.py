"""How the page is served."""

from pathlib import Path

from tests.harness import refusal

WEB = Path(__file__).parents[2] / "service/web"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def test_the_page_comes_under_a_strict_policy(site):
    page = site.api.get("/")
    assert page.headers["content-type"] == "text/html; charset=utf-8"
    policy = dict(
        rule.split(" ", 1) for rule in page.headers["content-security-policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert page.headers["x-content-type-options"] == "nosniff"
    head = site.api.request("HEAD", "/")
    assert (head.status_code, head.content) == (200, b"")


def test_each_file_has_its_type_and_is_not_sent_twice(site):
    files = [file for file in WEB.rglob("*") if file.suffix in TYPES]
    assert files
    for file in files:
        path = f"/web/{file.relative_to(WEB).as_posix()}"
        answer = site.api.get(path)
        assert answer.content == file.read_bytes()
        assert answer.headers["content-type"].split(";")[0] == TYPES[file.suffix]
        assert answer.headers["cache-control"] == "no-cache"
        again = site.api.get(path, headers={"If-None-Match": answer.headers["etag"]})
        assert (again.status_code, again.content) == (304, b"")


def test_any_other_path_is_the_apis_404(site):
    for path in ("/nothing", "/v1/nothing", "/web/", "/web/js/none.js", "/web/%2e%2e/pages.py"):
        assert refusal(site.api.get(path)) == (404, "not_found"), path


def test_a_setting_turns_the_page_off(start_node):
    api = start_node(web="off").api
    assert refusal(api.get("/")) == refusal(api.get("/web/js/main.js")) == (404, "not_found")
    assert api.get("/v1/presets").status_code == 200
