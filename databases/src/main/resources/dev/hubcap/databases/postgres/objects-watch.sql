-- The event triggers for objects. They compare an object's state before and after a statement, and
-- send the difference. They fire after those for tables, whose steps therefore come first.
-- Those can run a user's code, so the caller's role is noted again just before these.

CREATE OR REPLACE FUNCTION hubcap.send_object_steps(command text, caller text, steps jsonb[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF cardinality(array_remove(steps, NULL)) > 0 AND NOT hubcap.stays_local() THEN
    PERFORM hubcap.send_steps(command, to_jsonb(ARRAY(
      SELECT jsonb_build_object('runner', hubcap.role_name((SELECT oid FROM pg_roles WHERE rolname = caller)), 'path', hubcap.caller_path()) || step
      FROM unnest(array_remove(steps, NULL)) step)));
  END IF;
END $$;

-- What a command changes on the side, without reporting it.
CREATE OR REPLACE FUNCTION hubcap.unreported(command text, class regclass, object oid)
RETURNS TABLE (its_class regclass, id oid, is_made boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  family oid[];
BEGIN
  IF command = 'CREATE EXTENSION' THEN
    RETURN QUERY SELECT needed_class, needed, true FROM hubcap.all_needs(class, object)
      WHERE hubcap.is_own_write(coalesce((SELECT xmin FROM pg_extension WHERE needed_class = tableoid AND oid = needed),
                                         (SELECT xmin FROM pg_namespace WHERE needed_class = tableoid AND oid = needed)))
        AND NOT EXISTS (SELECT FROM hubcap.known_object WHERE classid = needed_class AND objid = needed) ORDER BY needed;
  ELSIF command IN ('ALTER TABLE', 'CREATE TABLE', 'CREATE TRIGGER') THEN
    family := ARRAY(SELECT hubcap.family(ARRAY[coalesce((hubcap.object_entry(class, object)).rel, object)]));
    -- A partition gets copies of its parent's triggers, and a column's new type makes its statistics anew.
    RETURN QUERY SELECT catalog::regclass, part, known.objid IS NULL FROM (
        SELECT tableoid, oid, tgparentid <> 0 AND tgconstraint = 0 FROM pg_trigger WHERE tgrelid = ANY (family)
        UNION ALL SELECT tableoid, oid, false FROM pg_rewrite WHERE ev_class = ANY (family)
        UNION ALL SELECT tableoid, oid, hubcap.is_own_write(xmin) FROM pg_statistic_ext WHERE stxrelid = ANY (family)
      ) parts(catalog, part, may_be_new)
      LEFT JOIN LATERAL (SELECT objid FROM hubcap.known_object WHERE classid = catalog AND objid = part OFFSET 0) known ON true
      WHERE known.objid IS NOT NULL OR may_be_new;
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hubcap.on_object_ddl() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off @TEXT_SETTINGS@ AS $$
DECLARE
  caller CONSTANT text := current_setting('hubcap.caller_role');
  done record;
  regrants boolean := tg_tag = 'DROP OWNED';
  steps jsonb[] := '{}';
BEGIN
  IF to_regclass('hubcap.known_object') IS NULL THEN
    RETURN;
  ELSIF hubcap.has_flag('own ddl') THEN
    RETURN;
  END IF;
  FOR done IN
    -- An object that several commands name takes the place of the last, when all that it needs is there.
    SELECT command_tag, object_type, schema_name, classid, objid, objsubid, whole.class, whole.object, (hubcap.object_entry(whole.class, whole.object)).kind,
      bool_or(command_tag ~ '^(CREATE|SELECT)' AND (classid, objid) = (whole.class, whole.object)) OVER same AS is_made,
      ordinality = max(ordinality) OVER same OR command_tag = 'COMMENT' OR objid IS NULL AS is_last
    FROM pg_event_trigger_ddl_commands() WITH ORDINALITY, hubcap.whole_of(classid, objid) whole
    WHERE NOT in_extension AND coalesce(schema_name, '') NOT IN ('pg_temp', 'hubcap') AND command_tag <> 'REINDEX'
    WINDOW same AS (PARTITION BY whole.class, whole.object) ORDER BY ordinality
  LOOP
    CONTINUE WHEN NOT done.is_last;
    PERFORM hubcap.require_fresh_snapshot();
    IF done.command_tag = 'ALTER DEFAULT PRIVILEGES' AND done.object_type <> 'LARGE OBJECTS' THEN
      steps := steps || hubcap.note_default_grants();
    ELSIF done.objid IS NULL AND done.object_type IN ('TABLE', 'SEQUENCE', 'FUNCTION', 'PROCEDURE', 'ROUTINE', 'TYPE', 'DOMAIN', 'SCHEMA') THEN
      regrants := true;
    ELSIF done.kind IS NULL OR done.kind = 'EXTENSION' AND done.classid <> done.class OR done.command_tag = 'SECURITY LABEL' THEN
      -- What is wrong with a table is for its own triggers to say.
      IF done.object_type NOT IN ('table', 'table column', 'table constraint', 'index') AND (done.object_type <> 'sequence' OR tg_tag LIKE '%SEQUENCE')
         AND (done.schema_name IS NULL OR hubcap.is_in_scope(done.schema_name, NULL)) OR done.command_tag = 'SECURITY LABEL' THEN
        PERFORM hubcap.warn_local('this ' || done.command_tag);
      END IF;
    ELSE
      IF done.kind = 'EXTENSION' THEN
        steps := steps || ARRAY(SELECT hubcap.note_object(its_class, id, is_made, '{}') FROM hubcap.unreported(tg_tag, done.class, done.object));
      END IF;
      steps := steps || hubcap.note_object(done.class, done.object, done.is_made,
        hubcap.stateless_changes(done.command_tag, done.class, done.object, done.classid, done.objid, done.objsubid));
      IF done.kind IN ('TABLE', 'TRIGGER') THEN
        steps := steps || ARRAY(SELECT hubcap.note_object(its_class, id, is_made, '{}') FROM hubcap.unreported(tg_tag, done.class, done.object));
      END IF;
    END IF;
  END LOOP;
  -- Last, since a sequence that was made with the table is new, and not merely carried.
  PERFORM hubcap.register_carried(relid) FROM (
    SELECT DISTINCT relid FROM pg_event_trigger_ddl_commands(), hubcap.whole_of(classid, objid) whole JOIN hubcap.replicated ON relid = whole.object
    WHERE whole.class = 'pg_class'::regclass AND command_tag <> 'COMMENT') tables;
  IF regrants THEN
    FOR done IN SELECT * FROM hubcap.regranted() r, hubcap.object_entry(r.class, r.object), hubcap.whole_of(r.class, r.object) whole(its_class, id) LOOP
      IF done.kind IS NOT NULL AND done.id = done.object AND (done.object >= 16384 OR done.kind = 'SCHEMA') THEN
        steps := steps || hubcap.note_object(done.class, done.object, false, '{}');
      ELSIF hubcap.is_in_scope(hubcap.schema_name(done.schema_id), NULL) OR done.object < 16384 THEN
        PERFORM hubcap.warn_local('the rights on ' || pg_describe_object(done.class, done.object, 0));
      END IF;
    END LOOP;
  END IF;
  IF tg_tag = 'DROP OWNED' THEN
    steps := steps || hubcap.note_default_grants();
  END IF;
  PERFORM hubcap.send_object_steps(tg_tag, caller, steps);
END $$;

-- Whether a user could expect the drop of an object that is not replicated to travel.
CREATE OR REPLACE FUNCTION hubcap.is_surprisingly_local(object_type text, schema_name text, names text[]) RETURNS boolean
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT object_type NOT IN ('table', 'index', 'default acl') AND NOT hubcap.has_flag('own ddl')
    AND CASE WHEN object_type IN ('schema', 'trigger', 'policy', 'rule') THEN hubcap.is_in_scope(names[1], names[2])
             ELSE schema_name IS NULL OR hubcap.is_in_scope(schema_name, names[2]) END
    -- An extension's script, which runs on each node, shows only by these.
    AND NOT (current_setting('check_function_bodies') = 'off' AND EXISTS (SELECT FROM pg_extension WHERE hubcap.is_own_write(xmin)))
$$;

CREATE OR REPLACE FUNCTION hubcap.on_object_drop() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off @TEXT_SETTINGS@ AS $$
DECLARE
  caller CONSTANT text := current_setting('hubcap.caller_role');
  gone record;
  address jsonb;
  cascades boolean;
  steps jsonb[] := '{}';
BEGIN
  -- When Hubcap is being removed, its tables have gone before this trigger does.
  IF to_regclass('hubcap.known_object') IS NULL THEN
    RETURN;
  END IF;
  -- A view's own rule depends on it in the normal way.
  cascades := tg_tag = 'DROP OWNED' OR EXISTS (
    SELECT FROM pg_event_trigger_dropped_objects()
    WHERE normal AND NOT original AND (object_type <> 'rule' OR address_names[3] <> '_RETURN'));
  FOR gone IN
    SELECT d.*, known.* FROM pg_event_trigger_dropped_objects() WITH ORDINALITY d
    LEFT JOIN LATERAL (SELECT state, carried FROM hubcap.known_object o WHERE (o.classid, o.objid) = (d.classid, d.objid) OFFSET 0) known ON true
    WHERE objsubid = 0 AND NOT is_temporary AND (original OR state IS NOT NULL) ORDER BY NOT original, ordinality
  LOOP
    DELETE FROM hubcap.known_object WHERE classid = gone.classid AND objid = gone.objid;
    IF gone.state IS NULL OR gone.carried THEN
      IF tg_tag LIKE 'DROP %' AND hubcap.is_surprisingly_local(gone.object_type, gone.schema_name, gone.address_names) THEN
        PERFORM hubcap.warn_local(format('dropping the %s %s', gone.object_type, gone.object_identity));
      END IF;
    -- What goes with its table needs no step.
    ELSIF gone.state ->> 'kind' <> 'TABLE' AND (gone.original OR gone.normal) AND NOT hubcap.stays_local()
          AND (gone.state ->> 'table' IS NULL OR EXISTS (SELECT FROM pg_class WHERE oid = (gone.state ->> 'table')::oid)) THEN
      address := hubcap.object_address(NULL, gone.state);
      address := address || jsonb_build_object('schema', coalesce(gone.schema_name, address ->> 'schema', ''),
        'arguments', CASE WHEN gone.classid = 'pg_proc'::regclass THEN array_to_string(gone.address_args, ', ') END);
      -- CASCADE needs no right on what it reaches, so that is dropped as its owner.
      steps := steps || (jsonb_build_object('action', 'OBJECT_DROP', 'address', address, 'cascade', cascades,
        'relid', hubcap.step_relation(gone.classid, gone.objid, address))
        || CASE WHEN gone.original THEN '{}' ELSE jsonb_strip_nulls(jsonb_build_object('runner', hubcap.role_name(coalesce(
             (gone.state ->> 'owner')::oid, (SELECT relowner FROM pg_class WHERE oid = (gone.state ->> 'table')::oid))))) END);
    END IF;
  END LOOP;
  PERFORM hubcap.send_object_steps(tg_tag, caller, steps);
END $$;
