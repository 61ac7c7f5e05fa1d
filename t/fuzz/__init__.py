"""Random tables and queries, whose answers must equal PostgreSQL's.  See docs/dialects.md."""
