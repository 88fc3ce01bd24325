-- Queries as they turn up in pipelines.
SELECT CAST(n AS INT) AS p, CAST(n AS INT) + 1 AS q, coalesce(CAST(n AS INT), 0) AS r FROM edge WHERE id IN (0, 2, 3)
SELECT y / k AS r, count(*) AS c FROM edge WHERE k <> 0 GROUP BY y / k
SELECT round(y / k, 1) AS r, count(*) AS c FROM edge WHERE k <> 0 GROUP BY y / k HAVING r > 0 ORDER BY r DESC
SELECT to_date(ds) AS day, year(to_date(ds)) AS y, count(*) AS c FROM edge WHERE ds LIKE '2024-02%' GROUP BY to_date(ds)
SELECT * FROM (SELECT id, y / k AS r FROM edge WHERE k <> 0) WHERE r > 1
SELECT * FROM (SELECT id, CAST(n AS INT) AS v FROM edge WHERE n RLIKE '^[0-9]{2}$') WHERE v > 1
SELECT id FROM edge WHERE i BETWEEN -100 AND 100 AND i + k > 0
SELECT CASE WHEN k > 1 THEN 'big' ELSE 'small' END AS size, sum(m) AS total FROM edge GROUP BY CASE WHEN k > 1 THEN 'big' ELSE 'small' END ORDER BY total DESC
SELECT split(s, ' ')[0] AS word, count(*) AS c FROM edge GROUP BY split(s, ' ')[0]
SELECT transform(a, v -> v % 2) AS bits, count(*) AS c FROM edge GROUP BY transform(a, v -> v % 2)
SELECT k, transform(sort_array(collect_list(y)), v -> v + k) AS moved FROM edge GROUP BY k
SELECT k, filter(sort_array(collect_list(y)), v -> v < max(y)) AS lower FROM edge GROUP BY k
SELECT b, concat_ws(',', sort_array(collect_list(t))) AS ts, round(sum(y) / count(DISTINCT k), 2) AS r, max(ts) - min(ts) AS span FROM edge GROUP BY b
SELECT b, sum(y) / nullif(sum(k), 0) AS r, coalesce(sum(m) FILTER (WHERE k > 2), 0) AS s, sum(CAST(b AS INT)) AS c FROM edge GROUP BY b
SELECT sum(n) AS s, avg(n) AS v, max(n) AS top FROM edge WHERE id IN (2, 3, 4)
SELECT max(struct(ts, id)).id AS latest, min(named_struct('k', k, 'id', id)) AS lowest FROM edge
SELECT sum(ts - ntz) AS total, avg(d - DATE '2024-01-01') AS mean, max(ts - ntz) AS top FROM edge
SELECT count(DISTINCT st) AS p, count(DISTINCT x) AS q, count(DISTINCT a) AS r, count(NULL) AS z FROM edge
SELECT id, s FROM (SELECT *, row_number() OVER (PARTITION BY b ORDER BY ts DESC, id) AS rn FROM edge) WHERE rn = 1
SELECT id, m - lag(m) OVER (ORDER BY id) AS change, round(m / sum(m) OVER (), 6) AS share FROM edge
SELECT id, sum(CASE WHEN unix_timestamp(ts) - unix_timestamp(before) > 1800 THEN 1 ELSE 0 END) OVER (ORDER BY id) AS visit FROM (SELECT *, lag(ts) OVER (ORDER BY id) AS before FROM edge)
SELECT id, last(i, true) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS filled, lag(s, 1, 'none') OVER (ORDER BY id) AS p, lead(d, -1) OVER (ORDER BY id) AS q FROM edge
SELECT id, percentile_approx(k, 0.5) OVER (PARTITION BY b) AS p, round(stddev(k) OVER (PARTITION BY b), 9) AS q, max_by(id, y) OVER (PARTITION BY b) AS r FROM edge
SELECT id FROM edge ORDER BY -id LIMIT 1 + 2
SELECT count(*) AS c FROM edge HAVING count(*) > 1
SELECT 1 AS one FROM edge HAVING count(*) > 1
SELECT b, count(*) FROM edge GROUP BY b ORDER BY count(*), sum(y)
SELECT coalesce(string(b), 'all') AS label, sum(y) AS s FROM edge GROUP BY ROLLUP (b) HAVING s > 20
SELECT 'all' AS label, count(*) AS c FROM edge WHERE false GROUP BY 1
SELECT p.id, q.id AS other FROM edge p JOIN edge q ON p.d BETWEEN date_sub(q.d, 40) AND q.d AND p.id <> q.id
SELECT p.id, q.id AS other FROM edge p LEFT JOIN edge q ON lower(trim(p.t)) = lower(trim(q.s)) OR p.y = q.l
SELECT p.id, q.id AS other FROM edge p FULL OUTER JOIN edge q ON p.b AND p.k = CAST(string(q.y) AS INT)
SELECT id, p.s, r.t FROM edge p JOIN edge q USING (id) JOIN edge r USING (id)
SELECT p.id FROM edge p JOIN edge q WHERE p.id = q.k
SELECT p.id, v, q.id AS other FROM edge p JOIN edge q ON p.id = q.k LATERAL VIEW explode(p.a) e AS v
SELECT v, count(*) AS c FROM edge LATERAL VIEW explode(sa) e AS v GROUP BY v
SELECT explode(collect_set(b)) AS v FROM edge
SELECT DISTINCT explode(a) AS v FROM edge
SELECT id, explode(array(st)) AS v FROM edge
SELECT id, explode(array(a, a)) AS v FROM edge
SELECT id, v.k FROM edge LATERAL VIEW OUTER explode(from_json(js, 'l ARRAY<STRUCT<k: INT>>').l) e AS v
SELECT id, round(y / (SELECT max(y) FROM edge), 3) AS r, (SELECT max(t) FROM edge q WHERE q.k = p.k) || '!' AS top FROM edge p
SELECT id FROM edge WHERE k IN (SELECT id FROM edge UNION SELECT 40)
SELECT id, EXISTS (SELECT 1 FROM edge q WHERE q.k = p.id) AS used FROM edge p
WITH days AS (SELECT explode(sequence(DATE '2024-02-27', DATE '2024-03-01')) AS day) SELECT day, count(id) AS c FROM days LEFT JOIN edge ON d = day GROUP BY day
WITH p AS (SELECT id FROM edge WHERE b), q AS (SELECT id FROM p WHERE id > 3) SELECT * FROM p EXCEPT SELECT * FROM q
WITH p AS (SELECT id, NULL AS nothing FROM edge) SELECT p1.id, coalesce(p2.nothing, 'x') AS v FROM p p1 JOIN p p2 ON p1.id = p2.id + 1
SELECT id, `s` /* kept */ FROM `edge` WHERE s = "Hello World" -- greeting
FROM edge SELECT id
SELECT current_date() = CAST(now() AS DATE) AS same, id AS date, k AS timestamp, y AS year, t value FROM edge
