CREATE TEMP TABLE IF NOT EXISTS hubcap_note (kind text, subject text, detail text);

-- Drops the foreign keys to a table ('f'), or its NOT VALID checks ('c'), while DDL writes its rows anew.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_set_aside(rel regclass, sort text) LANGUAGE plpgsql AS $$
DECLARE
  part record;
BEGIN
  FOR part IN
    SELECT conrelid::regclass AS holder, conname, pg_get_constraintdef(oid) AS definition, obj_description(oid, 'pg_constraint') AS comment
    FROM pg_constraint WHERE contype::text = sort AND CASE sort
      WHEN 'f' THEN confrelid = rel AND conparentid = 0 ELSE conrelid = rel AND NOT convalidated AND coninhcount = 0 END
  LOOP
    INSERT INTO pg_temp.hubcap_note VALUES (sort, rel::oid, format(
      'ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L', part.holder, part.conname, part.definition, part.comment) || coalesce((
      -- A child may have validated its own copy of a check.
      WITH RECURSIVE heir(id) AS (SELECT rel::oid WHERE sort = 'c' UNION SELECT inhrelid FROM heir JOIN pg_inherits ON inhparent = id)
      SELECT string_agg(format('; ALTER TABLE %s VALIDATE CONSTRAINT %I', id::regclass, conname), '')
      FROM heir JOIN pg_constraint ON conrelid = id AND conname = part.conname AND convalidated), ''));
    EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', part.holder, part.conname);
  END LOOP;
END $$;

CREATE OR REPLACE PROCEDURE pg_temp.hubcap_put_back(rel regclass, sort text) LANGUAGE plpgsql AS $$
DECLARE
  statement text;
BEGIN
  FOR statement IN DELETE FROM pg_temp.hubcap_note WHERE kind = sort AND subject = rel::oid::text RETURNING detail LOOP
    EXECUTE statement;
  END LOOP;
END $$;

-- A baseline fills a table that is here and empty, and leaves its definition alone.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_adopt(name text, table_id text) LANGUAGE plpgsql AS $$
DECLARE
  filled boolean;
BEGIN
  IF to_regclass(name) IS NOT NULL THEN
    EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s)', name::regclass) INTO filled;
    IF filled THEN
      RAISE EXCEPTION 'table % has rows already, so a baseline cannot fill it. Empty it, or give --since to go on from what it holds', name;
    END IF;
    INSERT INTO pg_temp.hubcap_note VALUES ('adopted', table_id);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION pg_temp.hubcap_adopted(table_id text) RETURNS boolean LANGUAGE sql AS $$
  SELECT EXISTS (SELECT FROM pg_temp.hubcap_note WHERE kind = 'adopted' AND subject = table_id)
$$;

CREATE OR REPLACE PROCEDURE pg_temp.hubcap_add_reference(statement text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE statement;
EXCEPTION WHEN foreign_key_violation THEN
  RAISE WARNING 'the baseline has rows that break a foreign key, so it is NOT VALID: %', statement;
  EXECUTE statement || ' NOT VALID';
END $$;

-- The origin's list lacks partitioned parents, and a filter may have left out a table that refers to these.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_truncate(tables regclass[], clause text) LANGUAGE plpgsql AS $$
BEGIN
  tables := ARRAY(SELECT oid FROM pg_class WHERE oid = ANY (tables) AND relkind <> 'p');
  IF EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND confrelid = ANY (tables) AND conrelid <> ALL (tables)) THEN
    EXECUTE (SELECT string_agg('DELETE FROM ONLY ' || rel, '; ') FROM unnest(tables) rel);
  ELSIF tables <> '{}' THEN
    EXECUTE 'TRUNCATE ONLY ' || array_to_string(tables, ', ONLY ') || clause;
  END IF;
END $$;

-- History wins over a row that is not as it expected, and never in silence.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_differs(scn bigint, rel regclass, columns text[], expected text[], held text[], wanted text[])
LANGUAGE plpgsql AS $$
BEGIN
  IF held IS DISTINCT FROM wanted THEN
    @REPORT@;
  END IF;
END $$;
