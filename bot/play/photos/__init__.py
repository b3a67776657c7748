"""Players' own photos: uploading them, keeping them and taking them down."""
