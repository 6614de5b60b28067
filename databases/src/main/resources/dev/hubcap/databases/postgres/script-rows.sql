-- Temporary helpers, which end with the session.

-- What triggers and cascades did is among the changes, so they must not run again.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_hold_triggers() LANGUAGE plpgsql AS $$
BEGIN
  SET LOCAL session_replication_role = replica;
EXCEPTION WHEN insufficient_privilege THEN
  RAISE EXCEPTION 'role % may not switch triggers off. Use a superuser, or from PostgreSQL 15 on: GRANT SET ON PARAMETER session_replication_role TO %',
    quote_ident(current_user), quote_ident(current_user) USING ERRCODE = 'insufficient_privilege';
END $$;

-- Refuses a table that cannot take these columns' values as they are.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_expect(name text, columns text[], types text[]) LANGUAGE plpgsql AS $$
DECLARE
  misfit record;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass(name) AND relkind = 'r') THEN
    RAISE EXCEPTION 'this database has no plain table %. Create it, or begin from a baseline', name USING ERRCODE = 'undefined_table';
  END IF;
  SELECT wanted.*, present INTO misfit FROM unnest(columns, types) wanted(column_name, type_name)
  LEFT JOIN pg_attribute ON attrelid = to_regclass(name) AND attname = column_name AND attgenerated = '', format_type(atttypid, atttypmod) present
  -- These types keep a value or refuse it. A type of a user's may have been renamed.
  WHERE present IS NULL OR type_name NOT IN (present, 'unknown') AND present !~ '^(smallint|integer|bigint|numeric|text|character varying.*)$|[.]';
  IF FOUND THEN
    RAISE EXCEPTION 'table % needs a column % of type %, and here has %. Alter it first', name, quote_ident(misfit.column_name),
      misfit.type_name, coalesce('one of type ' || misfit.present, 'none that can be written') USING ERRCODE = 'datatype_mismatch';
  END IF;
END $$;

CREATE OR REPLACE FUNCTION pg_temp.hubcap_texts(columns text[]) RETURNS text LANGUAGE sql AS $$
  SELECT format('ARRAY[%s]::text[]', string_agg(
    format($sql$CASE WHEN num_nulls(t.%1$I) = 0 THEN format('%%s', t.%1$I) END COLLATE "C"$sql$, name), ', ' ORDER BY place))
  FROM unnest(columns) WITH ORDINALITY c(name, place)
$$;

-- Locks the row that has the image's key. With no key, it is one that equals the image.
CREATE OR REPLACE FUNCTION pg_temp.hubcap_find(rel regclass, columns text[], key int[], image text[], OUT place tid, OUT held text[])
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT t.ctid, %s FROM ONLY %s t WHERE %s LIMIT 1 FOR UPDATE', pg_temp.hubcap_texts(columns), rel, coalesce((
    WITH RECURSIVE typed(part, type_id) AS (
      SELECT part, atttypid FROM unnest(key) part JOIN pg_attribute ON attrelid = rel AND attname = columns[part]
      UNION ALL SELECT part, typbasetype FROM typed JOIN pg_type ON oid = type_id AND typtype = 'd')
    SELECT string_agg(format('t.%I::%s OPERATOR(%s.=) %L::%2$s', columns[part], format_type(type_id, -1),
      coalesce(oprnamespace::regnamespace, 'pg_catalog'), image[part]), ' AND ')
    FROM typed JOIN pg_type t ON t.oid = type_id AND typtype <> 'd'
    LEFT JOIN pg_operator ON oprname = '=' AND oprleft = type_id AND oprright = type_id AND oprnamespace = typnamespace),
    format('%s = %L', pg_temp.hubcap_texts(columns), image))) INTO place, held;
END $$;

-- Makes a change whose own statement could not: its row is not as expected, or it sets an identity column.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_mend(scn bigint, rel regclass, columns text[], key int[], before text[], after text[])
LANGUAGE plpgsql AS $$
DECLARE
  place tid;
  held text[];
  other record;
  plan record;
BEGIN
  IF before IS NOT NULL THEN
    SELECT * INTO place, held FROM pg_temp.hubcap_find(rel, columns, key, before);
    IF held IS DISTINCT FROM before THEN
      CALL pg_temp.hubcap_differs(scn, rel, columns, before, held, after);
    END IF;
  END IF;
  IF after IS NOT NULL AND key <> '{}' THEN
    SELECT * INTO other FROM pg_temp.hubcap_find(rel, columns, key, after);
    IF other.place IS NOT NULL AND other.place IS DISTINCT FROM place THEN
      CALL pg_temp.hubcap_differs(scn, rel, columns, NULL, other.held, after);
      EXECUTE format('DELETE FROM ONLY %s WHERE ctid = $1', rel) USING place;
      place := other.place;
      held := other.held;
    END IF;
  END IF;
  SELECT string_agg(quote_ident(attname), ', ') FILTER (WHERE part IS NOT NULL OR place IS NOT NULL) AS names,
    string_agg(CASE WHEN part IS NOT NULL THEN quote_nullable(after[part]) WHEN place IS NOT NULL THEN format('gone.%I', attname) END, ', ') AS sources,
    string_agg(format('%I = %L', attname, after[part]), ', ') FILTER (WHERE after[part] IS DISTINCT FROM held[part]) AS settings,
    bool_or(attidentity = 'a' AND after[part] IS DISTINCT FROM held[part]) AS renumbers
  INTO plan FROM pg_attribute, array_position(columns, attname::text) part
  WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped AND attgenerated = '';
  EXECUTE CASE
    WHEN after IS NULL THEN format('DELETE FROM ONLY %s WHERE ctid = $1', rel)
    WHEN place IS NULL THEN format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (%s)', rel, plan.names, plan.sources)
    -- Only an insert can set an identity that is GENERATED ALWAYS.
    WHEN plan.renumbers THEN format('WITH gone AS (DELETE FROM ONLY %1$s WHERE ctid = $1 RETURNING *)
      INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %3$s FROM gone', rel, plan.names, plan.sources)
    WHEN plan.settings IS NOT NULL THEN format('UPDATE ONLY %s SET %s WHERE ctid = $1', rel, plan.settings)
    ELSE 'SELECT' END USING place;
END $$;

-- Takes one row for each image out of a table with no key, in one pass over it.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_remove(scn bigint, rel regclass, columns text[], images text[], replaced boolean)
LANGUAGE plpgsql AS $$
DECLARE
  lacking text[];
BEGIN
  IF replaced AND cardinality(columns) < (
    SELECT count(*) FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped AND attgenerated = '')
  THEN
    RAISE no_data_found; -- Its other columns would be lost, so the caller goes row by row.
  END IF;
  FOR lacking IN EXECUTE format($sql$
    WITH wanted AS (SELECT image COLLATE "C" AS image, count(*) AS copies FROM unnest($1) image GROUP BY 1),
    held AS MATERIALIZED (
      SELECT * FROM (
        SELECT t.ctid AS place, w.image, w.copies, row_number() OVER (PARTITION BY w.image) AS copy
        FROM ONLY %1$s t JOIN wanted w ON w.image = (%2$s)::text) numbered WHERE copy <= copies),
    gone AS (DELETE FROM ONLY %1$s WHERE ctid = ANY (ARRAY(SELECT place FROM held)) RETURNING ctid AS place)
    SELECT image::text[] FROM (SELECT unnest($1) COLLATE "C" AS image EXCEPT ALL SELECT image FROM held JOIN gone USING (place)) lacking
    $sql$, rel, pg_temp.hubcap_texts(columns)) USING images
  LOOP
    CALL pg_temp.hubcap_differs(scn, rel, columns, lacking, NULL, lacking);
  END LOOP;
END $$;
