"""The HTTP layer of the simulated Telegram Bot API, which decodes calls and encodes answers."""

import json
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from bot.demo.methods import Methods, Upload
from bot.demo.model import ApiError, Json

LARGEST_CALL = 64 << 20

# A form holds these fields as plain text and all others as JSON, so the text "42" stays a string.
STRING_FIELDS = {
    *("text", "caption", "parse_mode", "photo", "animation", "file_id", "callback_query_id"),
    *("description", "short_description", "language_code", "url", "secret_token"),
    *("message_effect_id", "inline_message_id", "inline_query_id", "next_offset"),
}


class BotApi:
    """The HTTP handlers of the simulated Telegram Bot API, for method calls and file downloads."""

    def __init__(self, methods: Methods) -> None:
        self.methods = methods
        self.messenger = methods.messenger

    def routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/bot{token}/{method}", self.on_call),
            web.get("/file/bot{token}/{folder}/{file_id}", self.on_download),
        ]

    async def on_call(self, request: web.Request) -> web.Response:
        """Answer a call to the simulated Bot API, with the result or a Telegram-style error."""
        try:
            self.check_token(request)
            params = await read_params(request)
            result = await self.methods.call(request.match_info["method"], params)
        except ApiError as error:
            return refusal(error)
        self.messenger.changed.fire()
        return success(result)

    async def on_download(self, request: web.Request) -> web.Response:
        """Answer the bot's request to download a file from the simulated Telegram.

        A wrong token or file id gets a 404.
        """
        file = self.messenger.files.get(request.match_info["file_id"])
        if file is None or request.match_info["token"] != self.messenger.token:
            return refusal(ApiError(404, "Not Found"))
        return web.Response(body=file.data)

    def check_token(self, request: web.Request) -> None:
        """Raise a 401 `ApiError` unless the request's path holds the bot's token."""
        token = request.match_info["token"]
        if token != self.messenger.token:
            detail = "" if ":" in token else ": invalid token specified"
            raise ApiError(401, f"Unauthorized{detail}")


def success(result: Any) -> web.Response:
    """Return the HTTP response for a Bot API call that succeeded."""
    return web.json_response({"ok": True, "result": result})


def refusal(error: ApiError) -> web.Response:
    """Return the HTTP response for a Bot API call that failed.

    It has a Retry-After header if the error tells the bot to wait.
    """
    wait = error.parameters.get("retry_after")
    headers = {"Retry-After": str(wait)} if wait else None
    return web.json_response(error.to_json(), status=error.status, headers=headers)


async def read_params(request: web.Request) -> Json:
    """Return a Bot API call's parameters, read from the request's query string and body.

    The body may be JSON or a form.
    """
    try:
        if request.content_type == "application/json":
            fields = await request.json()
        elif request.content_type == "multipart/form-data":
            fields = await _read_parts(request)
        else:
            fields = dict(parse_qsl(await request.text(), keep_blank_values=True))
    except (ValueError, ConnectionError, HttpProcessingError) as error:
        raise ApiError(400, "Bad Request: unreadable body") from error
    return {name: _decode(name, value) for name, value in {**request.query, **fields}.items()}


async def _read_parts(request: web.Request) -> Json:
    """Read the fields of a multipart form into memory, with each file as an `Upload`.

    This avoids aiohttp's `request.post()`, which needs threads and temporary files.
    """
    fields: Json = {}
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or part.name is None:
            raise ValueError("a part is not a form field")
        data = bytes(await part.read())
        fields[part.name] = data.decode() if part.filename is None else Upload(part.filename, data)
    return fields


def _decode(name: str, value: Any) -> Any:
    """Decode a form field's value from JSON, unless the field is plain text or isn't JSON."""
    if name in STRING_FIELDS or not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value
