-- What users who are not administrators may do.  They may do nothing that is not granted here.
-- A change applies from each connection's next statement.  docs/security.md has the details.

-- A group is any name that is granted to users, or to other groups.
-- GRANT analysts TO ann, bob;

-- A whole catalog, a schema, a table, and some columns:
-- GRANT SELECT ON shop TO analysts;
-- GRANT SELECT ON crm.public TO ann;
-- GRANT SELECT ON crm.public.countries TO PUBLIC;
-- GRANT SELECT (id, city) ON crm.public.customers TO bob;

-- Views belong to the catalog ferryql.
-- GRANT SELECT ON ferryql.public.revenue TO analysts;
-- GRANT CREATE ON ferryql TO ann;

-- Writing to a table, and making tables in a schema.
-- GRANT INSERT ON store.public.events TO loader;
-- GRANT CREATE, INSERT, DELETE ON store.ann TO ann;

-- native_query, which can read all that the catalog's own login can.
-- GRANT EXECUTE ON shop TO ann;
