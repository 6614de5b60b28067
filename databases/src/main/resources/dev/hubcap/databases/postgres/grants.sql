-- Hubcap's user needs the rights of each replicated table's owner, to read, write and alter it.
-- A superuser's tables pass to Hubcap's user, since a superuser's rights would make it one too.
DO @QUOTE@
DECLARE
  replicator name := @USER_LITERAL@;
  statement text;
BEGIN
  EXECUTE format('GRANT CONNECT, CREATE ON DATABASE %I TO %I', current_database(), replicator);
  FOR statement IN
    WITH tables AS (
      SELECT c.oid, relowner, relnamespace, relforcerowsecurity, rolsuper
      FROM (SELECT @INCLUDE@ AS include_tables, @EXCLUDE@ AS exclude_tables) selection,
        LATERAL (@SELECTED_TABLES@) selected
      JOIN pg_class c USING (oid) JOIN pg_roles r ON r.oid = relowner)
    SELECT CASE WHEN rolsuper THEN format('ALTER TABLE %s OWNER TO %I', oid::regclass, replicator)
           ELSE format('GRANT %s TO %I', relowner::regrole, replicator) END
    FROM tables WHERE NOT pg_has_role(replicator, relowner, 'USAGE')
    UNION
    SELECT format('GRANT USAGE, CREATE ON SCHEMA %I TO %I WITH GRANT OPTION', nspname, replicator) FROM pg_namespace
    WHERE nspname NOT IN ('hubcap', 'information_schema') AND nspname !~ '^pg_'
    UNION
    -- Changes to other objects are replayed as the roles that own them, too.
    SELECT format('GRANT %I TO %I', rolname, replicator)
    FROM (SELECT relowner, relnamespace FROM pg_class WHERE relkind IN ('v', 'm', 'S') UNION SELECT proowner, pronamespace FROM pg_proc
          UNION SELECT typowner, typnamespace FROM pg_type WHERE typtype IN ('d', 'e', 'r') UNION SELECT nspowner, oid FROM pg_namespace) owned(owner, home)
    JOIN pg_roles r ON r.oid = owner JOIN pg_namespace n ON n.oid = home
    WHERE NOT rolsuper AND rolname !~ '^pg_' AND nspname !~ '^pg_' AND NOT pg_has_role(replicator, owner, 'USAGE')
      AND nspname LIKE ANY (SELECT split_part(unnest(@INCLUDE@), E'\n', 1)) AND nspname || E'\n' NOT LIKE ALL (@EXCLUDE@)
    UNION
    SELECT format('ALTER ROLE %I BYPASSRLS', replicator) FROM tables WHERE relforcerowsecurity
  LOOP
    EXECUTE statement;
  END LOOP;
END @QUOTE@;

GRANT SELECT ON ALL TABLES IN SCHEMA hubcap TO @USER@;
GRANT INSERT, UPDATE, DELETE
  ON hubcap.node, hubcap.spoke, hubcap.progress, hubcap.instantiation, hubcap.staged_part, hubcap.parked, hubcap.parked_part
  TO @USER@;
GRANT UPDATE ON hubcap.sequence_rule TO @USER@;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA hubcap TO @USER@;
