CREATE SCHEMA reporting;
CREATE MATERIALIZED VIEW reporting.revenue AS SELECT placed, sum(total) AS total FROM orders GROUP BY placed;
CREATE UNIQUE INDEX ON reporting.revenue (placed);
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY settled ON orders FOR SELECT TO objects_reader USING (state <> 'new');
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY '{public, reporting}'::text[] LOOP
    EXECUTE format('GRANT USAGE ON SCHEMA %1$I TO objects_reader; GRANT SELECT ON ALL TABLES IN SCHEMA %1$I TO objects_reader', name);
  END LOOP;
END $$;
