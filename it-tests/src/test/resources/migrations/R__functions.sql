CREATE OR REPLACE FUNCTION spent(who bigint) RETURNS amount LANGUAGE sql STABLE AS 'SELECT sum(total)::amount FROM orders WHERE customer_id = who';
DROP VIEW IF EXISTS best_customer;
CREATE VIEW best_customer AS SELECT email, spent(id) FROM customer ORDER BY 2 DESC LIMIT 1;
