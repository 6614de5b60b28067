-- User-defined events. See docs/events.md.

CREATE TABLE IF NOT EXISTS hubcap.inbox (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  origin text NOT NULL,
  scn bigint NOT NULL,
  committed_at timestamptz NOT NULL,
  type text NOT NULL,
  payload text
);

-- Unlike Hubcap's other tables, it lets a role that has the grant delete.
CREATE OR REPLACE TRIGGER guard_writes BEFORE INSERT OR UPDATE ON hubcap.inbox EXECUTE FUNCTION hubcap.guard_writes('owner');
ALTER TABLE hubcap.inbox ENABLE ALWAYS TRIGGER guard_writes;

CREATE OR REPLACE FUNCTION hubcap.publish(type text, payload text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF type IS NULL OR length(type) NOT BETWEEN 1 AND 200 THEN
    RAISE EXCEPTION 'an event''s type has 1 to 200 characters' USING ERRCODE = 'invalid_parameter_value';
  ELSIF octet_length(payload) > 8 * 1024 * 1024 THEN
    RAISE EXCEPTION 'an event''s payload has at most 8 MB, and this one has % bytes', octet_length(payload)
      USING ERRCODE = 'program_limit_exceeded', HINT = 'Put the data into a replicated table, and publish its key.';
  ELSIF NOT EXISTS (SELECT FROM hubcap.node WHERE start_position IS NOT NULL) THEN
    RAISE EXCEPTION 'this database is not a Hubcap node yet, so the event would reach nobody'
      USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Run hubcap init.';
  END IF;
  PERFORM hubcap.emit('event', json_build_array(type, payload)::text);
END $$;

-- A literal or NULL still goes to the first, since PostgreSQL prefers text.
CREATE OR REPLACE FUNCTION hubcap.publish(type text, payload json) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT hubcap.publish(type, payload::text)
$$;

CREATE OR REPLACE FUNCTION hubcap.publish(type text, payload jsonb) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT hubcap.publish(type, payload::text)
$$;

CREATE OR REPLACE FUNCTION hubcap.store_events(types text[], payloads text[], origins text[], scns bigint[], times timestamptz[])
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  INSERT INTO hubcap.inbox (type, payload, origin, scn, committed_at) SELECT * FROM unnest(types, payloads, origins, scns, times)
$$;

-- Calls the handler for each event, as its owner. Triggers and foreign keys hold for what it writes.
CREATE OR REPLACE FUNCTION hubcap.handle_events(handler oid, types text[], payloads text[], origins text[], scns bigint[], times timestamptz[])
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry CONSTANT pg_proc := (SELECT p FROM pg_proc p WHERE oid = handler);
  replication_role CONSTANT text := current_setting('session_replication_role');
BEGIN
  PERFORM set_config('session_replication_role', 'origin', false);
  PERFORM hubcap.run_as(
    pg_get_userbyid(entry.proowner), hubcap.path_of(entry.proowner, entry.pronamespace),
    ARRAY[format(
      'SELECT %s.%I(%s) FROM unnest($1[1]::text[], $1[2]::text[], $1[3]::text[], $1[4]::bigint[], $1[5]::timestamptz[]) e(a, b, c, d, e)',
      entry.pronamespace::regnamespace, entry.proname, CASE entry.pronargs WHEN 2 THEN 'a, b' ELSE 'a, b, c, d, e' END)],
    ARRAY[types::text, payloads::text, origins::text, scns::text, times::text], false);
  PERFORM set_config('session_replication_role', replication_role, false);
END $$;
