-- Takes Hubcap out of a database. See NodeRemoval.java.

-- Undoes what replicating did to a table. Its replica identity stays while anything else may need it.
CREATE OR REPLACE FUNCTION hubcap.restore_table(rel oid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  recheck name;
BEGIN
  IF EXISTS (SELECT FROM hubcap.replicated JOIN pg_class ON oid = relid WHERE relid = rel) THEN
    PERFORM hubcap.release(rel);
  ELSIF NOT EXISTS (SELECT FROM hubcap.retired WHERE relid = rel) THEN
    RETURN;
  END IF;
  IF EXISTS (SELECT FROM pg_class WHERE oid = rel AND relreplident = 'f')
     AND NOT EXISTS (SELECT FROM pg_publication WHERE pubname <> (SELECT slot FROM hubcap.node)) THEN
    PERFORM hubcap.run_own_ddl(format('ALTER TABLE ONLY %s REPLICA IDENTITY DEFAULT', rel::regclass));
  END IF;
  FOR recheck IN SELECT tgname FROM pg_trigger WHERE tgrelid = rel AND tgfoid = 'unique_key_recheck'::regproc AND tgenabled = 'A' LOOP
    PERFORM hubcap.run_own_ddl(format('ALTER TABLE ONLY %s ENABLE TRIGGER %I', rel::regclass, recheck));
  END LOOP;
END $$;

-- What DROP SCHEMA hubcap CASCADE would take along that is not Hubcap's.
CREATE OR REPLACE FUNCTION hubcap.dependents() RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT pg_describe_object(classid, objid, objsubid)
  FROM pg_depend, pg_identify_object_as_address(classid, objid, objsubid) dependent
  WHERE deptype = 'n' AND dependent.type <> 'event trigger' AND dependent.object_names[1] !~ '^(hubcap($|\.)|pg_temp)'
    AND NOT (refclassid = 'pg_proc'::regclass AND refobjid IN ('hubcap.on_truncate'::regproc, 'hubcap.on_write'::regproc))
    AND (refclassid, refobjid) IN (
      SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'hubcap'::regnamespace
      -- Row types and array types depend on the schema only through another object.
      UNION SELECT 'pg_type'::regclass::oid, oid FROM pg_type WHERE typnamespace = 'hubcap'::regnamespace)
$$;

CREATE OR REPLACE FUNCTION hubcap.uninstall() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  own text := (SELECT slot FROM hubcap.node);
  dependents text := (SELECT string_agg(dependent, ', ') FROM hubcap.dependents() dependent);
  watcher name;
BEGIN
  IF dependents IS NOT NULL THEN
    RAISE EXCEPTION 'drop or change what depends on the schema hubcap: %', dependents USING ERRCODE = 'dependent_objects_still_exist';
  END IF;
  FOR watcher IN SELECT evtname FROM pg_event_trigger JOIN pg_proc p ON p.oid = evtfoid WHERE pronamespace = 'hubcap'::regnamespace LOOP
    EXECUTE format('DROP EVENT TRIGGER %I', watcher);
  END LOOP;
  PERFORM hubcap.restore_table(relid) FROM (SELECT relid FROM hubcap.replicated UNION SELECT relid FROM hubcap.retired) known;
  IF own IS NOT NULL THEN
    EXECUTE format('DROP PUBLICATION IF EXISTS %I', own);
  END IF;
  -- A table with checks pending cannot be dropped.
  SET CONSTRAINTS ALL IMMEDIATE;
  DROP SCHEMA hubcap CASCADE;
  PERFORM pg_replication_origin_drop(roname) FROM pg_replication_origin WHERE roname = own;
  -- Last, since no rollback brings it back.
  PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = own AND database = current_database();
END $$;
