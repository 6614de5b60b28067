-- Arrays with odd bounds, and domains, enums, composites and ranges inside one another.
-- Right outcome: bounds, lengths and NULLs at every depth are kept; a composite of NULLs is not NULL.
-- Rows: keyed=3 bag=3
CREATE SCHEMA case_nested;
CREATE TYPE case_nested.mood AS ENUM ('', 'NULL', 'it''s "ok", {so}');
CREATE DOMAIN case_nested.code AS varchar(3) NOT NULL DEFAULT 'def' CHECK (VALUE <> 'bad');
CREATE DOMAIN case_nested.grid AS numeric(4,1)[];
CREATE TYPE case_nested.pair AS (mood case_nested.mood, at timestamptz, raw bytea, pad char(4));
CREATE TYPE case_nested.tree AS (pairs case_nested.pair[], one case_nested.pair, grid case_nested.grid);
CREATE TYPE case_nested.span AS RANGE (subtype = float8, subtype_diff = float8mi);
CREATE TYPE case_nested.words AS RANGE (subtype = text, collation = "C");
CREATE TABLE case_nested.keyed (id int PRIMARY KEY, cube int[], moods case_nested.mood[], code case_nested.code,
  grid case_nested.grid, tree case_nested.tree, pair case_nested.pair, spans case_nested.span_multirange,
  words case_nested.words[], boxes box[], short time(0), part interval day to minute, bits bit(3)[]);
CREATE TABLE case_nested.bag (LIKE case_nested.keyed);
INSERT INTO case_nested.keyed VALUES
  (1, '[-2:-1][0:0][5:6]={{{1,NULL}},{{3,4}}}', '{"","NULL",NULL,"it''s \"ok\", {so}"}', 'a', '{{1.0,2},{NULL,NaN}}',
    ROW(ARRAY[ROW('NULL', '2025-02-03 04:05+06', '\x5c22', 'a'), NULL, ROW(NULL, NULL, NULL, NULL)]::case_nested.pair[], NULL, '[0:0]={1}'),
    ROW(NULL, NULL, NULL, NULL), '{[0.1,0.30000000000000004),[5,)}', ARRAY[case_nested.words('', 'a,"b')],
    '{(1,1),(0,0);(2,2),(1,1)}', '01:02:03.6', '1 day 02:03:04', '{001,100}'),
  (2, '{}', '{}', '', '{}', ROW(NULL, NULL, NULL), NULL, '{}', '{empty}', '{}', NULL, NULL, NULL),
  (3, '[2147483646:2147483646]={1}', NULL, 'c  ', NULL, NULL, ROW('', 'infinity', '', ''), NULL, NULL, NULL, NULL, NULL, NULL),
  (4, '{1}', NULL, 'd', NULL, NULL, ROW(NULL, NULL, NULL, NULL), NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO case_nested.bag SELECT * FROM case_nested.keyed;
UPDATE case_nested.keyed SET (cube, moods, grid, tree, pair, spans, words, boxes, short, part, bits) =
  (SELECT cube, moods, grid, tree, pair, spans, words, boxes, short, part, bits FROM case_nested.keyed WHERE id = 1) WHERE id = 2;
UPDATE case_nested.bag SET cube[-3] = 0, pair = NULL WHERE id = 2;
UPDATE case_nested.keyed SET cube = '[0:0]={1}', pair = NULL WHERE id = 4;
DELETE FROM case_nested.keyed WHERE id = 1;
DELETE FROM case_nested.bag WHERE id = 4;
