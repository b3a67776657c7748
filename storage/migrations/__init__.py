"""The Alembic migrations, which create the schema and bring older databases up to date."""
