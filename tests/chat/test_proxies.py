"""HTTPS_PROXY, against a proxy that notes where it is asked to connect, and refuses."""

import asyncio

import pytest

from bot.base.setup import SetupError
from bot.chat.botapi import probe
from bot.settings import load


@pytest.mark.parametrize("scheme", ["http://", "", "socks5://", "socks5h://"])
async def test_a_proxy_in_dotenv_is_spoken_to_in_its_own_protocol(scheme, tmp_path, monkeypatch):
    asked = []

    async def refuse(reader, writer):
        if "socks" in scheme:
            assert (await reader.read(99))[0] == 5
            writer.write(b"\x05\x00")
        asked.append(await reader.read(999))
        writer.write(
            b"\x05\x02\x00\x01" + bytes(6) if "socks" in scheme else b"HTTP/1.1 403 No\r\n\r\n"
        )
        writer.close()

    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        address = f"{scheme}127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        (dotenv := tmp_path / ".env").write_text(f"HTTPS_PROXY={address}")
        # Should the proxy be passed over, the call goes no further than its own port.
        root = f"https://localhost:{address.rpartition(':')[2]}"
        with pytest.raises(SetupError, match="no connection"):
            await probe.token(load({"BOT_TOKEN": "1:a", "BOT_API_URL": root}, dotenv))
    assert asked[0].startswith(
        b"\x05\x01\x00\x03\x09localhost" if "socks" in scheme else b"CONNECT localhost"
    )
