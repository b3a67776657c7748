"""The parts that every front end shares: the engine, the jobs, the solvers and the HTTP server."""
