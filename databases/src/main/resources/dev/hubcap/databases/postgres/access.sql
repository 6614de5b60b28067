-- Who may use the schema. Anyone may look into it, so that a grant on tag_transaction is enough.
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA hubcap FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA hubcap FROM PUBLIC;
REVOKE CREATE ON SCHEMA hubcap FROM PUBLIC;
GRANT USAGE ON SCHEMA hubcap TO PUBLIC;

-- The installer's default privileges would let an application's role write control records.
DO $$
DECLARE
  role_name text;
BEGIN
  FOR role_name IN
    SELECT DISTINCT grantee::regrole::text FROM pg_default_acl, aclexplode(defaclacl)
    WHERE pg_get_userbyid(defaclrole) = current_user AND defaclnamespace = 0 AND grantee NOT IN (0, defaclrole)
      -- Once the node is set up, a right that is there was granted on purpose.
      AND NOT EXISTS (SELECT FROM hubcap.node)
  LOOP
    EXECUTE format('REVOKE ALL ON ALL FUNCTIONS IN SCHEMA hubcap FROM %1$s;
      REVOKE ALL ON ALL TABLES IN SCHEMA hubcap FROM %1$s; REVOKE CREATE ON SCHEMA hubcap FROM %1$s', role_name);
  END LOOP;
END $$;
