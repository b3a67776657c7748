"""The bot's image code: reading picture files, the gallery, and drawing boards and animations.

Every picture is kept as a *stored square*: a 768×768 sRGB JPEG with no metadata.
"""
