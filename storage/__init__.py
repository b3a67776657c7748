"""All SQL: the schema, migrations and queries."""
