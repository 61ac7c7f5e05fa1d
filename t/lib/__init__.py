"""What the tests share: servers, tables, and the comparison with PostgreSQL."""
