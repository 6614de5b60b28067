-- Why a row of pg_sequence cannot be shared out from next_free on, and the way out. No row if it can.
SELECT format('sequence %s cycles, and would wrap into other nodes'' values', seqrelid::regclass) AS what,
  'Make it NO CYCLE, or name it in sequences.exclude.' AS mend
WHERE seqcycle
UNION ALL
SELECT format('sequence %s (%s) would leave each of %s nodes only %s values', seqrelid::regclass, seqtypid::regtype, lanes, share),
  'Give it and its columns a wider range, such as bigint, or lower sequences.max-nodes, or name it in sequences.exclude.'
FROM (SELECT greatest(div(CASE WHEN step > 0 THEN seqmax ELSE seqmin END - next_free::numeric, step::numeric * lanes), 0) AS share) room
WHERE share < 10000 AND NOT seqcycle
