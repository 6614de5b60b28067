-- Why a row of pg_sequence cannot be shared out from next_free on, and the way out. No row if it can.
SELECT format('sequence %s cycles, and would wrap into other nodes'' values', seqrelid::regclass) AS what,
  'Make it NO CYCLE, or name it in sequences.exclude.' AS mend
WHERE seqcycle
UNION ALL
SELECT format('sequence %s (%s) would leave each of %s nodes only %s values', seqrelid::regclass, narrowest, lanes, share),
  'Give it and its columns a wider range, such as bigint, or lower sequences.max-nodes, or name it in sequences.exclude.'
FROM (
  SELECT type AS narrowest, greatest(div(CASE WHEN step > 0 THEN least(seqmax, top) ELSE greatest(seqmin, -top - 1) END
                                         - next_free::numeric, step::numeric * lanes), 0) AS share
  FROM (VALUES ('smallint'::regtype, 32767::bigint), ('integer', 2147483647), ('bigint', 9223372036854775807)) ranges(type, top)
  -- A column can be narrower than the sequence that feeds it.
  WHERE type = seqtypid OR type IN (
    SELECT atttypid FROM (@SEQUENCE_COLUMNS@) fed JOIN pg_attribute ON attrelid = relid AND attnum = column_number
    WHERE seqid = seqrelid)
  ORDER BY top LIMIT 1) room
WHERE share < 10000 AND NOT seqcycle
