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

-- Fires just before the trigger that reads the note, so no user's code can forge it in between.
CREATE OR REPLACE FUNCTION hubcap.on_end_note_role() RETURNS event_trigger
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.set_config('hubcap.caller_role', current_user::pg_catalog.text, true);
END $$;

CREATE OR REPLACE FUNCTION hubcap.caller_path() RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(nullif(current_setting('hubcap.caller_path', true), ''), '{}')::text[]
$$;

-- Runs a query of one text column on a table, with no more than its owner's rights: planning alone
-- runs the owner's functions in index expressions. Call it between begin_own_ddl and end_own_ddl.
-- The query is parsed with the installer's rights, so it must hold no literal of a user's type.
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

CREATE OR REPLACE FUNCTION hubcap.depth(rel oid) RETURNS int
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE ancestor(oid, depth) AS (
    SELECT rel, 0 UNION ALL SELECT inhparent, depth + 1 FROM ancestor JOIN pg_inherits ON inhrelid = oid)
  SELECT max(depth) FROM ancestor
$$;

-- These statements commit their first half before they end, and until then only the text names the
-- table. They cannot run inside a function or a batch, so the text is that one statement.
CREATE OR REPLACE FUNCTION hubcap.on_start_concurrently() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  named text[] := parse_ident(substring(current_query() FROM CASE tg_tag
    WHEN 'ALTER TABLE' THEN '(?i)\mDETACH\s+PARTITION\s+([[:alpha:]_"].*)\mCONCURRENTLY[\s;]*$'
    WHEN 'CREATE INDEX' THEN '(?i)^\s*CREATE\s+(?:UNIQUE\s+)?INDEX\s+CONCURRENTLY\s[^(]*\mON\s+(?:ONLY\s+)?([[:alpha:]_"].*)'
    ELSE '(?i)^\s*DROP\s+INDEX\s+CONCURRENTLY\s+(?:IF\s+EXISTS\s+)?([[:alpha:]_"].*)' END), false);
  last int := cardinality(named);
BEGIN
  IF named IS NOT NULL THEN
    PERFORM hubcap.require_may_issue(tg_tag, relid) FROM hubcap.replicated WHERE relid = (
      SELECT coalesce(indrelid, rel)
      FROM unnest(CASE WHEN last > 1 THEN ARRAY[named[last - 1]] ELSE hubcap.caller_path() END) WITH ORDINALITY path(schema_name, place),
        to_regclass(format('%I.%I', schema_name, named[last])) rel LEFT JOIN pg_index ON indexrelid = rel
      WHERE rel IS NOT NULL ORDER BY place LIMIT 1);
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
