"""Cards in chats: what they show, and how they are sent, played on and withdrawn."""
