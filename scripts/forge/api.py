"""A JSON client for one REST API. It sends the token to that API's address and to no other."""

from __future__ import annotations

import json
import re
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from fields import field
from model import ForgeError

TIMEOUT_SECONDS = 30
ATTEMPTS = 3
LONGEST_PAUSE_SECONDS = 60
MOST_PAGES = 100
NEXT_PAGE = re.compile(r'<([^>]*)>\s*;\s*rel="next"')


class Refused(ForgeError):
    """The API answered with a status that is not success."""

    def __init__(self, request: Request, error: HTTPError) -> None:
        super().__init__(f"{describe(request)} answered {error.code}")
        self.status = error.code
        asked = error.headers.get("Retry-After", "")
        self.pause = min(int(asked), LONGEST_PAUSE_SECONDS) if asked.isdecimal() else 1
        self.may_pass = error.code >= 500 or error.code == 429 or bool(asked)


class NoRedirects(HTTPRedirectHandler):
    """urllib would take the token along to wherever a redirect points."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def describe(request: Request) -> str:
    return f"{request.get_method()} {request.selector.partition('?')[0]}"


class Api:
    def __init__(self, root: str, token: str) -> None:
        # The HTTP library would quote such a token in its own error.
        if not re.fullmatch(r"[!-~]+", token):
            raise ForgeError("the token holds a space, or a character that is not printable ASCII")
        self._root = root.rstrip("/") + "/"
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "verdiff",
        }

    def get(self, path: str) -> object:
        return self._read(self._root + path)[0]

    def get_if_present(self, path: str) -> object:
        try:
            return self.get(path)
        except Refused as refusal:
            if refusal.status == 404:
                return None
            raise

    def get_all(self, path: str, under: str | None = None) -> list[object]:
        """The items of every page, or an error: the page that is missing may withdraw an approval."""
        items: list[object] = []
        url = f"{self._root}{path}{'&' if '?' in path else '?'}per_page=100"
        for _ in range(MOST_PAGES):
            page, links = self._read(url)
            if under is not None:
                page = field(page, under, list)
            if not isinstance(page, list):
                raise ForgeError(f"{path} is not a list")
            items += page
            following = NEXT_PAGE.search(links)
            if following is None:
                return items
            url = following[1]
            if not url.startswith(self._root):
                raise ForgeError(f"the next page of {path} is outside the API")
        raise ForgeError(f"{path} has more than {MOST_PAGES} pages")

    def send(self, method: str, path: str, body: dict[str, str]) -> None:
        """Tries once, because a write that seemed to fail may have happened."""
        self._exchange(Request(self._root + path, json.dumps(body).encode(), self._headers, method=method))

    def _read(self, url: str) -> tuple[object, str]:
        request = Request(url, headers=self._headers)
        for _ in range(ATTEMPTS - 1):
            try:
                return self._exchange(request)
            except Refused as refusal:
                if not refusal.may_pass:
                    raise
                time.sleep(refusal.pause)
        return self._exchange(request)

    def _exchange(self, request: Request) -> tuple[object, str]:
        """The answer's JSON, and its Link header."""
        try:
            with build_opener(NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.loads(response.read() or "null"), response.headers.get("Link", "")
        except HTTPError as error:
            raise Refused(request, error) from None
        except (OSError, HTTPException, ValueError) as error:
            raise ForgeError(f"{describe(request)} failed: {error}") from None
