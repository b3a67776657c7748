"""The bundled pictures. Any picture file in this folder is playable by its name."""
