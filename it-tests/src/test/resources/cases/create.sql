-- The forms of CREATE TABLE and DROP TABLE, with all that a table can need.
-- Right outcome: the same definitions; tables made from a query hold the writer's random values.
-- Rows: item=2 alike=1 drawn=3 chosen=3 unfilled=0 reborn=1
CREATE SCHEMA case_create;
CREATE SEQUENCE case_create.ticket START 100;
CREATE FUNCTION case_create.twice(n int) RETURNS int LANGUAGE sql IMMUTABLE RETURN n * 2;
CREATE FUNCTION case_create.label() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN 'a;b'; END $$;
CREATE COLLATION case_create.plain (locale = 'C');
CREATE DOMAIN case_create.even AS int CHECK (VALUE = case_create.twice(VALUE / 2));
SET search_path = case_create;
CREATE TABLE item (id serial PRIMARY KEY, tag bigint GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 5) UNIQUE,
  ticket bigint DEFAULT nextval('ticket'), label text COLLATE plain NOT NULL DEFAULT label(), n even CHECK (n < 100),
  doubled int GENERATED ALWAYS AS (twice(n)) STORED, parent int REFERENCES item ON DELETE SET NULL DEFERRABLE,
  during int4range, EXCLUDE USING gist (during WITH &&));
CREATE UNIQUE INDEX ON item (twice(n) DESC NULLS LAST) INCLUDE (label) WHERE n > 0;
INSERT INTO item (n) VALUES (2), (4);
CREATE TABLE alike (LIKE item INCLUDING ALL);
INSERT INTO alike (n) VALUES (6);
CREATE TABLE drawn AS SELECT g, random(), clock_timestamp() FROM generate_series(1, 3) g;
SELECT g, gen_random_uuid() INTO chosen FROM drawn;
CREATE TABLE unfilled AS TABLE drawn WITH NO DATA;
BEGIN;
CREATE TABLE undone AS SELECT 1 AS one;
ROLLBACK;
BEGIN;
CREATE TABLE fleeting (id int PRIMARY KEY);
INSERT INTO fleeting VALUES (1);
DROP TABLE fleeting;
COMMIT;
CREATE TYPE colour AS ENUM ('red');
CREATE TABLE reborn (id serial PRIMARY KEY, colour colour);
CREATE TABLE left_behind (id int REFERENCES reborn);
INSERT INTO reborn (colour) VALUES ('red');
DROP TABLE reborn CASCADE;
DROP TYPE colour;
CREATE TYPE colour AS ENUM ('teal');
CREATE TABLE reborn (colour colour, id serial PRIMARY KEY);
INSERT INTO reborn VALUES ('teal');
ALTER TABLE left_behind ADD FOREIGN KEY (id) REFERENCES reborn NOT VALID;
ALTER TABLE left_behind VALIDATE CONSTRAINT left_behind_id_fkey;
ALTER TABLE reborn RENAME CONSTRAINT reborn_pkey TO reborn_key;
