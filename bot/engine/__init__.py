"""The parts that the chat and the Mini App share: the engine, jobs, solvers and HTTP server."""
