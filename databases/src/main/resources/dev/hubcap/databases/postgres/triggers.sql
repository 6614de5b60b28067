-- The statement triggers that some settings put on replicated tables.

-- BEFORE, so that the name stands in the log ahead of the rows. It is sent for each statement, since
-- a note that it was sent could be forged, or would cost as much. A scan of the whole outbox would make
-- serializable transactions conflict with each other.
CREATE OR REPLACE FUNCTION hubcap.on_write() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
  IF pg_replication_origin_session_is_setup() THEN
    IF hubcap.is_applying() THEN
      RETURN NULL;
    END IF;
  END IF;
  PERFORM hubcap.emit('user', session_user);
  RETURN NULL;
END $$;

-- A partition goes by its root, and a table that a rule has renamed by the hub's name. A statement
-- fires only the triggers of the table that it names, so the ancestors of a chosen table count too.
CREATE OR REPLACE FUNCTION hubcap.records_user(rel oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  patterns text[] := (SELECT user_tables FROM hubcap.ddl_policy);
BEGIN
  IF patterns = '{}' THEN
    RETURN false;
  END IF;
  RETURN EXISTS (
    SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace LEFT JOIN hubcap.renamed ON relid = c.oid
    WHERE c.oid IN (SELECT coalesce(pg_partition_root(member), member) FROM hubcap.family(ARRAY[rel]) member)
      AND concat(coalesce(hub_schema, nspname), chr(10), coalesce(hub_table, relname)) LIKE ANY (patterns));
END $$;

CREATE OR REPLACE FUNCTION hubcap.keep_trigger(rel oid, wanted boolean, usual_name name, events text, handler regproc) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  present pg_trigger := (SELECT t FROM pg_trigger t WHERE tgrelid = rel AND tgfoid = handler LIMIT 1);
BEGIN
  IF NOT wanted THEN
    IF present.oid IS NOT NULL THEN
      PERFORM hubcap.run_own_ddl(format('DROP TRIGGER %I ON %s', present.tgname, rel::regclass));
    END IF;
    RETURN;
  END IF;
  IF present.oid IS NULL THEN
    PERFORM hubcap.run_own_ddl(format('CREATE TRIGGER %I BEFORE %s ON %s EXECUTE FUNCTION %s()', usual_name, events, rel::regclass, handler));
  END IF;
  IF present.tgenabled IS DISTINCT FROM 'A' THEN
    PERFORM hubcap.run_own_ddl(format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %I', rel::regclass, coalesce(present.tgname, usual_name)));
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hubcap.keep_triggers(rel oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  is_replicated boolean := EXISTS (SELECT FROM hubcap.replicated JOIN pg_class ON oid = relid WHERE relid = rel);
BEGIN
  -- No event trigger sees TRUNCATE.
  PERFORM hubcap.keep_trigger(rel, is_replicated AND (NOT may_issue OR hubcap.is_partial(rel)),
    'hubcap_ddl_from', 'TRUNCATE', 'hubcap.on_truncate') FROM hubcap.ddl_policy;
  PERFORM hubcap.keep_trigger(rel, is_replicated AND hubcap.records_user(rel),
    'hubcap_user', 'INSERT OR UPDATE OR DELETE OR TRUNCATE', 'hubcap.on_write');
END $$;
