-- What keeps DDL from going unnoticed, and users' code from running with the installer's rights.

-- Runs as whoever ran the DDL and with their path, so every name in it is qualified.
CREATE OR REPLACE FUNCTION hubcap.on_start_note_path() RETURNS event_trigger
LANGUAGE plpgsql AS $$
BEGIN
  -- These could give a table code while apply writes it with Hubcap's rights. See hubcap.claim_table.
  PERFORM pg_catalog.pg_advisory_xact_lock_shared(1752523363, 1)
  WHERE tg_tag OPERATOR(pg_catalog.=) ANY (ARRAY['CREATE INDEX', 'CREATE STATISTICS', 'ALTER SCHEMA']);
  -- Hubcap's own DDL, inside the user's, must not overwrite the note.
  IF pg_catalog.current_setting('search_path') OPERATOR(pg_catalog.<>) 'pg_catalog, pg_temp' THEN
    PERFORM pg_catalog.set_config('hubcap.caller_path', pg_catalog.current_schemas(false)::pg_catalog.text, true);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hubcap.caller_path() RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(nullif(current_setting('hubcap.caller_path', true), ''), '{}')::text[]
$$;

-- Runs a query of one text column on a table, with no more than its owner's rights: planning alone
-- runs the owner's functions in index expressions. Call it between begin_own_ddl and end_own_ddl.
CREATE OR REPLACE FUNCTION hubcap.query_as_owner(rel oid, query text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
  reader text := format('hubcap.%I()', 'read_' || gen_random_uuid());
  reader_id regprocedure;
BEGIN
  -- The body is parsed here, under our path. It is planned under the caller's, which the owner's
  -- functions may need, and goes back to ours before it writes a value, as a regclass needs.
  EXECUTE format($sql$
    CREATE FUNCTION %s RETURNS SETOF text LANGUAGE sql SECURITY DEFINER SET search_path = %s SET row_security = off
    BEGIN ATOMIC
      SELECT * FROM (%s) result WHERE (SELECT set_config('search_path', 'pg_catalog, pg_temp', true)) IS NOT NULL;
    END$sql$,
    reader, (SELECT string_agg(quote_ident(name), ', ') FROM unnest(hubcap.caller_path() || '{pg_temp}') name), query);
  reader_id := reader::regprocedure;
  EXECUTE format('ALTER FUNCTION %s OWNER TO %s', reader, entry.relowner::regrole);
  IF entry.relforcerowsecurity THEN
    EXECUTE format('ALTER TABLE ONLY %s NO FORCE ROW LEVEL SECURITY', rel::regclass);
  END IF;
  -- DDL in the owner's functions is not ours, and a path that they set would outlast them.
  PERFORM hubcap.end_own_ddl();
  RETURN QUERY EXECUTE 'SELECT * FROM ' || reader;
  PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
  PERFORM hubcap.begin_own_ddl();
  IF entry.relforcerowsecurity THEN
    EXECUTE format('ALTER TABLE ONLY %s FORCE ROW LEVEL SECURITY', rel::regclass);
  END IF;
  EXECUTE format('DROP FUNCTION %s', reader_id);
END $$;

CREATE OR REPLACE FUNCTION hubcap.family(roots oid[]) RETURNS SETOF oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE family(oid) AS (
    SELECT unnest(roots) UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = oid)
  SELECT oid FROM family
$$;

CREATE OR REPLACE FUNCTION hubcap.refuse(rel oid, what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE EXCEPTION 'table % is replicated, and Hubcap cannot replicate %', rel::regclass, what
    USING ERRCODE = 'feature_not_supported', HINT = hubcap.way_out();
END $$;

-- USING can change every row and leave the description as it was, and the log shows none of it.
CREATE OR REPLACE FUNCTION hubcap.on_rewrite() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  column_rewrite CONSTANT int := 4;
BEGIN
  IF pg_event_trigger_table_rewrite_reason() & column_rewrite <> 0 AND NOT hubcap.stays_local() THEN
    PERFORM hubcap.refuse(relid, 'changing the type of a column or rewriting its values')
    FROM hubcap.replicated WHERE relid = pg_event_trigger_table_rewrite_oid();
  END IF;
END $$;

-- DETACH ... CONCURRENTLY commits its first half before it ends, and until then only the text names
-- the partition. It cannot run inside a function or a batch, so the text is that one statement.
CREATE OR REPLACE FUNCTION hubcap.on_start_refuse_detach() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  named text[] := parse_ident(
    substring(current_query() FROM '(?i)\mDETACH\s+PARTITION\s+([[:alpha:]_"].*)\mCONCURRENTLY[\s;]*$'), false);
  last int := cardinality(named);
BEGIN
  IF named IS NOT NULL THEN
    PERFORM hubcap.refuse(relid, 'detaching it CONCURRENTLY; leave that word out')
    FROM hubcap.replicated WHERE relid = (
      SELECT to_regclass(format('%I.%I', schema_name, named[last])) AS rel
      FROM unnest(CASE WHEN last > 1 THEN ARRAY[named[last - 1]] ELSE hubcap.caller_path() END)
        WITH ORDINALITY path(schema_name, place)
      WHERE to_regclass(format('%I.%I', schema_name, named[last])) IS NOT NULL ORDER BY place LIMIT 1);
  END IF;
END $$;

-- Whether this transaction wrote a row that it sees, perhaps under a savepoint.
CREATE OR REPLACE FUNCTION hubcap.is_own_write(writer xid) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  own xid8 := pg_current_xact_id();
  later_by bigint := age(own::xid)::bigint - age(writer);
BEGIN
  RETURN later_by >= 0 AND pg_xact_status((own::text::bigint + later_by)::text::xid8) = 'in progress';
EXCEPTION WHEN invalid_parameter_value THEN
  RETURN false; -- A frozen row's writer can seem to lie in the future.
END $$;

-- The unreplicated tables that have just come under a replicated parent, and are to be replicated.
CREATE OR REPLACE FUNCTION hubcap.admit_attached(touched oid[]) RETURNS SETOF oid
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  link pg_inherits;
  rel oid;
BEGIN
  FOR link IN SELECT i.* FROM pg_inherits i JOIN pg_class c ON c.oid = inhrelid
    WHERE CASE WHEN relispartition THEN inhparent ELSE inhrelid END = ANY (touched)
      AND inhparent IN (SELECT relid FROM hubcap.replicated) AND inhrelid NOT IN (SELECT relid FROM hubcap.replicated)
      AND hubcap.is_own_write(i.xmin)
  LOOP
    IF NOT hubcap.stays_local() THEN
      PERFORM hubcap.refuse(link.inhparent, format('attaching the unreplicated table %s to it', link.inhrelid::regclass));
    END IF;
    FOR rel IN SELECT hubcap.family(ARRAY[link.inhrelid]) LOOP
      IF hubcap.is_selected(rel) THEN
        RETURN NEXT rel;
      ELSIF (SELECT relispartition FROM pg_class WHERE oid = rel) THEN
        RAISE EXCEPTION 'table % is replicated, and Hubcap could not capture the rows of its partition %',
          link.inhparent::regclass, rel::regclass USING ERRCODE = 'feature_not_supported',
          HINT = 'Attach a logged table of this database, or name the parent in replicate.exclude.';
      END IF;
    END LOOP;
  END LOOP;
END $$;

-- Deferred, so that transactions with DDL wait for each other only while they commit.
CREATE OR REPLACE FUNCTION hubcap.note_last_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  UPDATE hubcap.last_change SET transaction_id = pg_current_xact_id() WHERE transaction_id <> pg_current_xact_id();
  RETURN NULL;
END $$;

-- DDL acts on the latest catalog, while the event triggers read with the transaction's snapshot.
CREATE OR REPLACE FUNCTION hubcap.require_fresh_snapshot() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    BEGIN
      -- Fails on a version of the row that the snapshot cannot see, and keeps no lock.
      INSERT INTO hubcap.last_change DEFAULT VALUES ON CONFLICT DO NOTHING;
    EXCEPTION WHEN serialization_failure THEN
      RAISE EXCEPTION 'replicated definitions have changed since this transaction took its snapshot'
        USING ERRCODE = 'serialization_failure', HINT = 'Run the transaction again, or run DDL under READ COMMITTED.';
    END;
  END IF;
END $$;

-- Grants do not keep out pg_write_all_data. That role has no right to any function, so the right to
-- one tells the replication user, also before hubcap.node names it.
CREATE OR REPLACE FUNCTION hubcap.guard_writes() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF tg_argv[0] = 'replication user' AND has_function_privilege('hubcap.adopt(oid)', 'EXECUTE') THEN
    RETURN NULL;
  ELSIF NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = tg_relid), 'USAGE') THEN
    RAISE EXCEPTION 'permission denied for table %: only Hubcap writes it', tg_relid::regclass
      USING ERRCODE = 'insufficient_privilege';
  END IF;
  RETURN NULL;
END $$;
