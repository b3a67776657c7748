"""What every front end shares: the door into play, the jobs and the HTTP server."""
