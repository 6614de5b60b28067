-- Tells the tables that Hubcap may read and write with its own rights from those that can run a
-- user's code. It errs towards the second kind, which is only slower. See TableAccess.java.

-- The path that a role's code expects: the one that it logs in with, and then the given schema.
CREATE OR REPLACE FUNCTION hubcap.path_of(role_id oid, schema_id oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN concat_ws(', ', 'pg_catalog', nullif(coalesce((
      SELECT substr(setting, length('search_path=') + 1) FROM pg_db_role_setting, unnest(setconfig) setting
      WHERE setrole IN (role_id, 0) AND setdatabase IN ((SELECT oid FROM pg_database WHERE datname = current_database()), 0)
        AND starts_with(setting, 'search_path=')
      ORDER BY setrole DESC, setdatabase DESC LIMIT 1),
    (SELECT reset_val FROM pg_settings WHERE name = 'search_path')), ''), schema_id::regnamespace, 'pg_temp');
END $$;

-- Whether a stored expression has only plain nodes, and only built-in immutable functions.
CREATE OR REPLACE FUNCTION hubcap.is_harmless(tree text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  first_user_oid CONSTANT oid := 16384;
BEGIN
  RETURN tree !~ ('[{](?!(VAR|CONST|FUNCEXPR|(SCALARARRAY)?OPEXPR|DISTINCTEXPR|NULLIFEXPR|BOOLEXPR|NULLTEST|BOOLEANTEST|RELABELTYPE'
      '|(ARRAY|CASE|COALESCE|COLLATE)(EXPR)?|ARRAYCOERCEEXPR|CASETESTEXPR|(CASE)?WHEN|COERCETODOMAINVALUE) )')
    AND NOT EXISTS (
      SELECT FROM regexp_matches(tree, ':(funcid|opno) ([0-9]+)', 'g') called
      WHERE called[2]::oid >= first_user_oid OR (
        SELECT provolatile <> 'i' FROM pg_proc
        WHERE oid = coalesce((SELECT oprcode::oid FROM pg_operator WHERE called[1] = 'opno' AND oid = called[2]::oid), called[2]::oid)));
END $$;

-- The types of a table's columns, and those that they are made of.
CREATE OR REPLACE FUNCTION hubcap.types_in(rel oid) RETURNS oid[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN ARRAY(
    WITH RECURSIVE used(id) AS (
      SELECT atttypid FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped
      UNION
      SELECT part FROM used, unnest((
        SELECT ARRAY[typelem, typbasetype] || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0)
        FROM pg_type WHERE oid = id)) part
      WHERE part <> 0)
    SELECT id FROM used);
END $$;

CREATE OR REPLACE FUNCTION hubcap.runs_code(rel oid, types oid[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN EXISTS (
      SELECT FROM pg_trigger WHERE tgrelid = rel AND tgenabled IN ('A', 'R')
        AND tgfoid <> 'unique_key_recheck'::regproc AND (tgfoid <> 'hubcap.on_write'::regproc OR tgqual IS NOT NULL))
    OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = rel AND ev_enabled IN ('A', 'R'))
    -- A type's owner can give it a cast or a check without any lock on the table.
    OR EXISTS (
      SELECT FROM pg_type WHERE oid = ANY (types) AND typnamespace <> 'pg_catalog'::regnamespace
        AND (typtype IN ('c', 'r', 'm') OR NOT (SELECT rolsuper FROM pg_roles WHERE oid = typowner)))
    OR EXISTS (
      SELECT FROM (
        SELECT conbin::text FROM pg_constraint WHERE conrelid = rel
        UNION ALL SELECT conbin::text FROM pg_constraint WHERE contypid = ANY (types)
        UNION ALL SELECT unnest(ARRAY[indexprs, indpred]::text[]) FROM pg_index WHERE indrelid = rel
        UNION ALL SELECT stxexprs::text FROM pg_statistic_ext WHERE stxrelid = rel
        UNION ALL SELECT partexprs::text FROM pg_partitioned_table WHERE partrelid IN (SELECT pg_partition_ancestors(rel))
        UNION ALL SELECT adbin::text FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
          WHERE adrelid = rel AND attgenerated <> '') stored(tree)
      WHERE CASE WHEN tree IS NOT NULL THEN NOT hubcap.is_harmless(tree) END);
END $$;

-- Locks a table for writing, and says as whom to work on it: NULL for Hubcap's own user. Takes what
-- the caller's statements name, since a column that they leave out would run its default.
CREATE OR REPLACE FUNCTION hubcap.claim_table(
  name text, column_count int, type_names text[], OUT actor text, OUT write_path text, OUT read_path text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  entry pg_class;
  types oid[];
  guarded boolean := false;
BEGIN
  EXECUTE format('LOCK ONLY %s IN ROW EXCLUSIVE MODE', name);
  SELECT * INTO STRICT entry FROM pg_class WHERE oid = name::regclass;
  -- Some DDL gets past that lock, and so shares this one: see hubcap.on_start_note_path.
  IF NOT (SELECT rolsuper OR rolname = session_user FROM pg_roles WHERE oid = entry.relowner) THEN
    guarded := NOT pg_try_advisory_xact_lock(1752523363, 1) OR to_regclass(name) IS DISTINCT FROM entry.oid;
  END IF;
  types := hubcap.types_in(entry.oid);
  IF guarded OR entry.relkind <> 'r' OR hubcap.runs_code(entry.oid, types)
     OR column_count <> (SELECT count(*) FROM pg_attribute WHERE attrelid = entry.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '')
     OR EXISTS (SELECT FROM unnest(type_names) named WHERE to_regtype(named) <> ALL (types))
  THEN
    actor := pg_get_userbyid(entry.relowner);
    write_path := hubcap.path_of(entry.relowner, entry.relnamespace);
    -- The path decides how a regclass and its kin are spelt.
    read_path := CASE WHEN EXISTS (
      SELECT FROM pg_type WHERE oid = ANY (types) AND typnamespace = 'pg_catalog'::regnamespace AND starts_with(typname, 'reg'))
      THEN 'pg_catalog, pg_temp' ELSE write_path END;
  END IF;
END $$;
