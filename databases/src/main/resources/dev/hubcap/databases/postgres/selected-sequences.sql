-- Those of selected tables, and those that no table uses in a schema that replicate.include names.
SELECT s.oid
FROM pg_class s JOIN pg_namespace home ON home.oid = s.relnamespace
WHERE s.relkind = 'S' AND home.nspname NOT IN ('hubcap', 'information_schema') AND home.nspname !~ '^pg_'
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = s.tableoid AND objid = s.oid AND deptype = 'e')
  AND home.nspname || E'\n' || s.relname NOT LIKE ALL (exclude_sequences)
  AND coalesce(
    (SELECT bool_or(EXISTS (SELECT FROM (@SELECTED_TABLES@) chosen WHERE chosen.oid = relid))
     FROM (@SEQUENCE_COLUMNS@) uses WHERE seqid = s.oid),
    home.nspname LIKE ANY (SELECT split_part(unnest(include_tables), E'\n', 1))
      AND home.nspname || E'\n' || s.relname NOT LIKE ALL (exclude_tables))
