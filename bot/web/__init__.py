"""The Telegram Mini App: its web page, and the server that the page talks to over a WebSocket."""
