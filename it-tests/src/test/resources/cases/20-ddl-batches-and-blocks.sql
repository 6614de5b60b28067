-- DDL mixed with DML in one request, in a DO block or in a function must apply once, without repeating the DML.
-- Right outcome: batch is (1,11,NULL),(2,20,'a;b'); each made table has one row; table undone does not exist.
-- Rows: batch=2 made_1=1 made_2=1 made_fn=1
-- As in psql, backslash-semicolon joins statements into a single request.
CREATE SCHEMA case_20;
CREATE TABLE case_20.batch (id int PRIMARY KEY, n int) \;
INSERT INTO case_20.batch VALUES (1, 10) \;
UPDATE case_20.batch SET n = n + 1 \;
ALTER TABLE case_20.batch ADD COLUMN note text DEFAULT NULL \;
INSERT INTO case_20.batch VALUES (2, 20, 'a;b');
DO $$
BEGIN
  FOR i IN 1..2 LOOP
    EXECUTE format('CREATE TABLE case_20.made_%s (id uuid PRIMARY KEY)', i);
    EXECUTE format('INSERT INTO case_20.made_%s VALUES (gen_random_uuid())', i);
  END LOOP;
  BEGIN
    CREATE TABLE case_20.undone (id int PRIMARY KEY);
    RAISE EXCEPTION 'take it back';
  EXCEPTION WHEN raise_exception THEN NULL;
  END;
END $$;
CREATE FUNCTION case_20.make(name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE case_20.%I (id uuid PRIMARY KEY)', name);
  EXECUTE format('INSERT INTO case_20.%I VALUES (gen_random_uuid())', name);
END $$;
SELECT case_20.make('made_fn');
