-- Keeps each object's state up to date, and works out what other nodes must be told.

CREATE OR REPLACE FUNCTION hubcap.register(class regclass, object oid, is_carried boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  now jsonb := hubcap.object_state(class, object);
BEGIN
  INSERT INTO hubcap.known_object AS o VALUES (class, object, now, '{}', is_carried)
  ON CONFLICT (classid, objid) DO UPDATE SET state = now, carried = is_carried WHERE (o.state, o.carried) <> (now, is_carried);
END $$;

-- A table takes the types, functions and sequences that it needs to other nodes, so their changes must follow.
CREATE OR REPLACE FUNCTION hubcap.register_carried(rel oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM hubcap.register(needed_class, needed, NOT hubcap.is_wanted(needed_class, needed))
  FROM (SELECT DISTINCT needed_class, needed FROM hubcap.all_needs('pg_class', rel)) n, hubcap.object_entry(needed_class, needed)
  WHERE NOT EXISTS (SELECT FROM hubcap.known_object WHERE classid = needed_class AND objid = needed)
    AND (kind IN ('TYPE', 'DOMAIN', 'ROUTINE', 'COLLATION', 'EXTENSION', 'SEQUENCE') OR kind = 'SCHEMA' AND hubcap.is_wanted(needed_class, needed));
END $$;

CREATE OR REPLACE FUNCTION hubcap.with_revision(revisions text[], revision text) RETURNS text[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN revision IS NULL THEN revisions ELSE (array_remove(revisions, revision))[cardinality(revisions) - 30:] || revision END
$$;

-- Brings an object's state up to date, and returns the step for other nodes, if there is one.
CREATE OR REPLACE FUNCTION hubcap.note_object(class regclass, object oid, is_made boolean, changes jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  known hubcap.known_object;
  kind text := (hubcap.object_entry(class, object)).kind;
  lacking text;
  after jsonb;
BEGIN
  SELECT * INTO known FROM hubcap.known_object WHERE classid = class AND objid = object FOR UPDATE;
  IF known.carried IS NOT TRUE THEN
    IF NOT hubcap.is_wanted(class, object) THEN
      DELETE FROM hubcap.known_object WHERE classid = class AND objid = object;
      IF FOUND THEN
        PERFORM hubcap.warn_local(pg_describe_object(class, object, 0) || ' under this name, which replicate leaves out');
      END IF;
      RETURN NULL;
    END IF;
    lacking := CASE WHEN is_made OR known.state IS NULL THEN hubcap.local_need(class, object) END;
    IF lacking IS NOT NULL OR known.state IS NULL AND NOT is_made AND kind <> 'TABLE' THEN
      DELETE FROM hubcap.known_object WHERE classid = class AND objid = object;
      PERFORM hubcap.warn_local(pg_describe_object(class, object, 0)
        || coalesce(', since it does not replicate the ' || lacking, ', which is this node''s own'));
      RETURN NULL;
    END IF;
  END IF;
  PERFORM hubcap.register(class, object, coalesce(known.carried, false));
  IF hubcap.is_applying() THEN
    RETURN NULL;
  END IF;
  after := (SELECT state FROM hubcap.known_object WHERE classid = class AND objid = object);
  PERFORM hubcap.warn_local(format('the %s of %s', key, pg_describe_object(class, object, 0)))
  FROM jsonb_each(after -> 'local') WHERE value IS DISTINCT FROM known.state -> 'local' -> key
    AND (kind <> 'EXTENSION' OR known.state -> 'version' = after -> 'version');
  changes := coalesce(hubcap.object_changes(class, object, known.state, after, is_made), '{}') || changes;
  IF changes ? 'definition' THEN
    -- A definition under a tag has the empty revision, which no other node's change is based on.
    UPDATE hubcap.known_object
    SET revisions = hubcap.with_revision(revisions, CASE WHEN hubcap.stays_local() THEN '' ELSE changes #>> '{definition,revision}' END)
    WHERE classid = class AND objid = object;
    changes := jsonb_set(changes, '{definition}', changes -> 'definition' || jsonb_build_object('base', nullif(known.revisions[cardinality(known.revisions)], '')));
  END IF;
  IF known.state IS NULL AND NOT changes ? 'definition' THEN
    changes := changes - 'owner'; -- It came with the table.
  END IF;
  IF changes = '{}' OR hubcap.stays_local() THEN
    RETURN NULL;
  END IF;
  RETURN hubcap.object_step(class, object, after, changes)
    || jsonb_build_object('relid', hubcap.step_relation(class, object, hubcap.object_address(object, after)));
END $$;

-- What a command did that no state shows.
CREATE OR REPLACE FUNCTION hubcap.stateless_changes(command text, class regclass, object oid, part_class oid, part oid, part_column int)
RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  before jsonb := (SELECT state FROM hubcap.known_object WHERE classid = class AND objid = object);
  rewritten boolean := class = 'pg_class'::regclass AND (before ->> 'file')::oid <> pg_relation_filenode(object);
  after jsonb;
  given boolean;
BEGIN
  IF before IS NULL THEN
    RETURN '{}';
  ELSIF command = 'COMMENT' THEN
    after := hubcap.object_comments(class, object, part_class, part, part_column);
    IF after <> '[]' THEN
      RETURN jsonb_build_object('comments', after);
    END IF;
    PERFORM hubcap.warn_local('this COMMENT');
  ELSIF command = 'REFRESH MATERIALIZED VIEW' THEN
    RETURN jsonb_build_object('refresh', CASE WHEN NOT (SELECT relispopulated FROM pg_class WHERE oid = object) THEN 'EMPTY'
                                         WHEN rewritten THEN 'WHOLE' ELSE 'CONCURRENT' END);
  ELSIF command = 'ALTER SEQUENCE' AND rewritten THEN
    EXECUTE format('SELECT is_called FROM %s', object::regclass) INTO given;
    IF NOT given THEN
      -- A restart looks the same as any other change to a sequence that has not been used since.
      IF hubcap.object_state(class, object) - 'file' = before - 'file' THEN
        PERFORM hubcap.warn_local(CASE WHEN EXISTS (SELECT FROM hubcap.sequence WHERE seqid = object)
          THEN format('restarting the sequence %s on nodes that are further on', object::regclass)
          ELSE format('restarting the sequence %s', object::regclass) END);
      END IF;
      RETURN coalesce((SELECT jsonb_build_object('position', next_free) FROM hubcap.sequence_state(object) WHERE lanes > 1), '{}');
    END IF;
  END IF;
  RETURN '{}';
END $$;

CREATE OR REPLACE FUNCTION hubcap.note_default_grants() RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  before jsonb;
  after jsonb;
BEGIN
  SELECT state INTO before FROM hubcap.known_object WHERE classid = 'pg_default_acl'::regclass FOR UPDATE;
  before := coalesce(before, '[]');
  after := hubcap.default_grants();
  IF after = before THEN
    RETURN NULL;
  END IF;
  INSERT INTO hubcap.known_object VALUES ('pg_default_acl', 0, after) ON CONFLICT (classid, objid) DO UPDATE SET state = after;
  RETURN jsonb_build_object('action', 'OBJECT_DEFAULTS', 'relid', hubcap.step_relation('pg_default_acl', 0, '{}'),
    'revokes', hubcap.privileges(NULL, before, after), 'grants', hubcap.privileges(NULL, after, before));
END $$;
