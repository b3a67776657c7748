"""The database layer, which holds all of the SQL: the schema, the migrations and the queries."""
