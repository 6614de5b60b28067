-- A row that another node wrote before a column was added must get what the column gives it there.
-- The catalog does not keep that: the default may change, and a rewrite forgets the first one.
CREATE TABLE IF NOT EXISTS hubcap.added_column (
  relid oid,
  number int,
  fill text,
  known boolean NOT NULL, -- false if each node works out values of its own
  PRIMARY KEY (relid, number)
);

CREATE OR REPLACE FUNCTION hubcap.note_added_columns() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
BEGIN
  IF tg_op = 'DELETE' THEN
    DELETE FROM hubcap.added_column WHERE relid = old.relid;
    RETURN NULL;
  END IF;
  -- For a volatile default the origin sends its own rows' values and has all others NULL, unless it
  -- had no row. A constant one that came with a rewrite is left to the default itself.
  INSERT INTO hubcap.added_column
  SELECT attrelid, attnum, array_to_string(attmissingval, ''),
    atthasmissing OR NOT (atthasdef OR attidentity <> '') OR pg_relation_size(attrelid) > 0 AND NOT hubcap.is_applying()
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = new.relid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    AND NOT old.description -> 'columns' @> jsonb_build_array(jsonb_build_object('number', attnum))
    AND (atthasmissing OR coalesce(adbin::text !~ '^[{]CONST', true))
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER note_added_columns AFTER UPDATE OR DELETE ON hubcap.replicated
FOR EACH ROW EXECUTE FUNCTION hubcap.note_added_columns();
ALTER TABLE hubcap.replicated ENABLE ALWAYS TRIGGER note_added_columns;
