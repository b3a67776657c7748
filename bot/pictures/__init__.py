"""All Pillow code: intake, the gallery, boards and animations."""
