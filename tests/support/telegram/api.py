"""The stand-in's HTTP side, which logs and checks each call and applies faults and flood limits."""

import asyncio
import math
from dataclasses import dataclass, field, replace

from aiohttp import web
from cachetools import LRUCache

from bot.demo.api import BotApi, read_params, refusal, success
from bot.demo.methods import Upload
from bot.demo.model import ApiError, Chat, Content, Message, bad_request
from tests.support.telegram import spec
from tests.support.telegram.faults import EDITS, NO_FAULT, SENDS, WRITES
from tests.support.telegram.flood import equal_size_limit, too_many_requests

# A correct bot can get these 400 errors too. Any other is a violation.
BLAMELESS = (
    *("message is not modified", "message to edit not found", "message to be replied not found"),
    *("message can't be deleted", "canceled by new edit", "query is too old", "chat not found"),
    *("not enough rights", "have no write access", "group chat was upgraded", "TOPIC_CLOSED"),
    *("message thread not found", "wrong file identifier", "invalid file_id", "file is too big"),
    *(
        "CHAT_ADMIN_REQUIRED",
        "MESSAGE_ID_INVALID",
        "BOT_INLINE_DISABLED",
        "PARTICIPANT_ID_INVALID",
        "message to pin not found",
        "message to unpin not found",
    ),
)


@dataclass(eq=False)
class Call:
    """The record of one call that the bot made to Telegram."""

    # The call arrived at this time, in epoch milliseconds.
    at: int
    # The fetching of a file is logged as the method "download".
    method: str
    chat: Chat | None
    # An upload is logged here without its bytes, which are in `content`.
    params: dict = field(repr=False)
    # The HTTP status is None while the call is in flight, and if it was never answered.
    status: int | None = None
    error: str = ""
    # A flood limit or a fault held the call for this many seconds.
    held: float = 0
    # The call took effect at this time, or None if it never did.
    landed_at: int | None = None
    # The call sent or edited this message, and gave it this content.
    message: Message | None = field(default=None, repr=False)
    content: Content | None = field(default=None, repr=False)


class StrictApi(BotApi):
    """The Bot API's HTTP routes, with a log of calls, injected faults and flood limits."""

    def __init__(self, methods):
        super().__init__(methods)
        self.spec = spec.from_environment()
        # This holds the newest request in flight for each message.
        self._edits = {}
        self._uploads_in_flight = 0
        self._equal_sizes = LRUCache(10_000)
        # This holds, for each press, the time at which the bot saw its answer succeed.
        self._answered = LRUCache(10_000)

    async def on_call(self, request):
        try:
            params = await read_params(request)
        except ApiError as error:
            return refusal(error)
        call = self._log(request.match_info["method"], params)
        return await self._meet_fault(request, call, lambda: self._answer(request, call, params))

    async def on_download(self, request):
        call = self._log("download", {"file_id": request.match_info["file_id"]})
        download = super().on_download
        return await self._meet_fault(request, call, lambda: download(request))

    def _log(self, method, params):
        """Record a call, and note a violation if it came before a 429's wait was over."""
        telegram = self.messenger
        light = {k: replace(v, data=b"") if isinstance(v, Upload) else v for k, v in params.items()}
        inline = telegram.inline.messages.get(params.get("inline_message_id"))
        chat = inline.chat if inline else telegram.chats.get(params.get("chat_id"))
        call = Call(telegram.clock(), method, chat, light, message=inline)
        telegram.calls.append(call)
        if call.chat and method in WRITES and call.at < call.chat.told_to_wait_until:
            self._violation(call, "did not wait out a 429")
        return call

    async def _meet_fault(self, request, call, answer):
        """Return the response to a call, as changed by the first injected fault that catches it."""
        injection = next((i for i in self.messenger.injections if i.catches(call)), None)
        fault = injection.fault if injection else NO_FAULT
        if injection:
            injection.hits += 1
        call.held = fault.hold
        if fault.lands and call.method != "download":
            # The hold is left to `_wait_turn`, where a newer edit can cancel the call.
            response = await answer()
        else:
            await asyncio.sleep(fault.hold)
            response = await answer() if fault.lands else web.Response()
        if fault.error:
            response = self._refuse(call, fault.error)
        if fault.page:
            response = web.Response(status=fault.page[0], text=fault.page[1])
        if fault.connection == "kept" and request.transport:
            call.status = response.status
        self._note_answer(call)
        self.messenger.changed.fire()
        if fault.connection == "silent":
            await asyncio.sleep(3600)
        if fault.connection != "kept" and request.transport:
            request.transport.abort()
        return response

    async def _answer(self, request, call, params):
        """Check a call, hold it for any flood limit, carry it out, and return the response."""
        try:
            self.check_token(request)
            self._check_spec(call, params)
            await self._wait_turn(request, call, params)
            result = await self.methods.call(call.method, params)
        except ApiError as error:
            if self._is_to_blame(error):
                self._violation(call, error.description)
            return self._refuse(call, error)
        except Exception as error:
            self._violation(call, f"the stand-in failed with {error!r}")
            raise
        self._note_landing(call, result)
        return success(result)

    def _check_spec(self, call, params):
        if self.spec and (problems := self.spec.check_call(call.method, params)):
            raise bad_request("; ".join(problems))

    def _is_to_blame(self, error):
        """Tell whether an error is one that a correct bot would never get."""
        excuses = (*BLAMELESS, self.messenger.edit_after_upgrade or BLAMELESS[0])
        reason = error.description.removeprefix("Bad Request: ")
        return error.status in (400, 404, 413) and not reason.startswith(excuses)

    def _refuse(self, call, error):
        """Record a call's error, and any wait that a 429 asks for, and return the response."""
        call.error = error.description
        if call.chat and error.status == 429 and call.method in WRITES:
            wait = error.parameters.get("retry_after", 0)
            call.chat.told_to_wait_until = self.messenger.clock() + wait * 1000
        return refusal(error)

    def _note_landing(self, call, result):
        """Record that a call has taken effect, and check its result against the spec."""
        call.landed_at = self.messenger.clock()
        if call.method in SENDS or call.method in EDITS:
            call.message = call.message or call.chat.messages[result["message_id"]]
            call.content = call.message.content
        for problem in self.spec.check_result(call.method, result) if self.spec else ():
            self._violation(call, f"the stand-in is off the spec: {problem}")

    def _note_answer(self, call):
        """Note a violation if the bot answers a press for the second time.

        A second answer is excused if the first seemed to fail, or if the press was delivered twice.
        """
        if call.method != "answerCallbackQuery":
            return
        press = self.messenger.presses.get(call.params.get("callback_query_id"))
        if call.at >= self._answered.get(press, math.inf) and press.update.deliveries == 1:
            self._violation(call, "answered a press twice")
        if press and call.status == 200:
            self._answered[press] = self.messenger.clock()

    async def _wait_turn(self, request, call, params):
        """Hold a call for its flood limits and the latency.

        A newer edit of the same message's picture cancels the held one, as it does in Telegram.
        """
        sizes = [len(value.data) for value in params.values() if isinstance(value, Upload)]
        call.held += await self._upload_wait(sizes) + self._chat_wait(call)
        delay = call.held + (self.messenger.latency if call.method in WRITES else 0)
        edited = params.get("message_id") or params.get("inline_message_id")
        key = (call.chat, edited) if call.method == "editMessageMedia" else call
        if key in self._edits and self._edits[key].transport:
            self._violation(call, "overlaps an edit that the bot still waits for")
        if not delay and key not in self._edits:
            return
        self._edits[key] = request
        self._uploads_in_flight += len(sizes)
        try:
            await asyncio.sleep(delay)
        finally:
            self._uploads_in_flight -= len(sizes)
        if self._edits.get(key) is not request:
            raise bad_request("canceled by new edit message request")
        del self._edits[key]

    def _chat_wait(self, call):
        """Return the seconds for which a chat's flood limit holds a call, or raise a 429.

        The limit for all chats together never holds a call, and only raises a 429.
        """
        chat, now = call.chat, self.messenger.clock()
        if call.method not in WRITES or chat is None:
            return 0
        if overall := self.messenger.limit:
            if wait := overall.wait(now):
                raise too_many_requests(math.ceil(wait / 1000))
            overall.spend(now)
        if chat.limit is None:
            return 0
        wait = chat.limit.wait(now)
        if wait > chat.longest_hold * 1000:
            raise too_many_requests(math.ceil(wait / 1000))
        chat.limit.spend(now + wait)
        return wait / 1000

    async def _upload_wait(self, sizes):
        """Return the seconds for which uploads of these sizes are held, or raise a 429."""
        now = self.messenger.clock()
        limits = [
            self._equal_sizes.setdefault(size, equal_size_limit(size))
            for size in sizes
            if size > 100_000
        ]
        wait = max((limit.wait(now) for limit in limits), default=0)
        if wait > 5000 or (sizes and self._uploads_in_flight >= 100):
            await asyncio.sleep(3)
            raise too_many_requests(60)
        for limit in limits:
            limit.spend(now + wait)
        return wait / 1000

    def _violation(self, call, problem):
        self.messenger.violations.append(f"{call.method}: {problem}")
