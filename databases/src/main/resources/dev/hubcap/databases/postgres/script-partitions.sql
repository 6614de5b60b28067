  lacking record;
BEGIN
  -- History has a partition's rows under its own name, and only a database knows its parent.
  WITH named AS (
    SELECT c.oid, relkind FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND nspname LIKE ANY (schemas) AND EXISTS (
      SELECT FROM unnest(tables) pattern WHERE relname LIKE pattern OR strpos(pattern, '.') > 0 AND nspname || '.' || relname LIKE pattern))
  SELECT named.oid::regclass AS parent, relid INTO lacking FROM named, pg_partition_tree(named.oid)
  WHERE relkind = 'p' AND isleaf AND relid NOT IN (SELECT oid FROM named) ORDER BY 1, 2;
  IF FOUND THEN
    RAISE EXCEPTION 'the filter takes table % without its partition %. Let it take all the partitions too, or name some and not the parent',
      lacking.parent, lacking.relid;
  END IF;
END
