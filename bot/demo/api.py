"""The Bot API over HTTP: its two routes, and how calls and answers are encoded."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web

from bot.demo.methods import Methods, Upload
from bot.demo.model import ApiError, Json

LARGEST_CALL = 64 << 20

# A form holds these as they are, and all other values as JSON: the text "42" is no number.
STRING_FIELDS = {
    *("text", "caption", "parse_mode", "photo", "animation", "file_id", "callback_query_id"),
    *("description", "short_description", "language_code", "url", "secret_token"),
    "message_effect_id",
}


class BotApi:
    def __init__(self, methods: Methods) -> None:
        self.methods = methods
        self.messenger = methods.messenger

    def routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/bot{token}/{method}", self.on_call),
            web.get("/file/bot{token}/{folder}/{file_id}", self.on_download),
        ]

    async def on_call(self, request: web.Request) -> web.Response:
        try:
            self.check_token(request)
            params = await read_params(request)
            result = await self.methods.call(request.match_info["method"], params)
        except ApiError as error:
            return refusal(error)
        self.messenger.changed.fire()
        return success(result)

    async def on_download(self, request: web.Request) -> web.Response:
        file = self.messenger.files.get(request.match_info["file_id"])
        if file is None or request.match_info["token"] != self.messenger.token:
            return refusal(ApiError(404, "Not Found"))
        return web.Response(body=file.data)

    def check_token(self, request: web.Request) -> None:
        token = request.match_info["token"]
        if token != self.messenger.token:
            detail = "" if ":" in token else ": invalid token specified"
            raise ApiError(401, f"Unauthorized{detail}")


def success(result: Any) -> web.Response:
    return web.json_response({"ok": True, "result": result})


def refusal(error: ApiError) -> web.Response:
    wait = error.parameters.get("retry_after")
    headers = {"Retry-After": str(wait)} if wait else None
    return web.json_response(error.to_json(), status=error.status, headers=headers)


async def read_params(request: web.Request) -> Json:
    try:
        if request.content_type == "application/json":
            fields = await request.json()
        elif request.content_type == "multipart/form-data":
            fields = _split_parts(request.headers["Content-Type"], await request.read())
        else:
            fields = dict(parse_qsl(await request.text(), keep_blank_values=True))
    except (ValueError, ConnectionError) as error:
        raise ApiError(400, "Bad Request: unreadable body") from error
    return {name: _decode(name, value) for name, value in {**request.query, **fields}.items()}


def _split_parts(content_type: str, body: bytes) -> Json:
    """aiohttp's own multipart reader takes longer than all the rest of a call."""
    boundary = content_type.partition("boundary=")[2].strip('"')
    fields: Json = {}
    for part in (b"\r\n" + body).split(f"\r\n--{boundary}".encode())[1:-1]:
        headers, _, data = part.partition(b"\r\n\r\n")
        names = dict(re.findall(r'(name|filename)="([^"]*)"', headers.decode()))
        value = Upload(names["filename"], data) if "filename" in names else data.decode()
        fields[names.get("name", "")] = value
    return fields


def _decode(name: str, value: Any) -> Any:
    if name in STRING_FIELDS or not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value
