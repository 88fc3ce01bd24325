-- Aggregates
SELECT count(*), count(1) AS one, count(i), count(DISTINCT k), count(DISTINCT i, k) AS pairs, count(i, s) AS whole FROM edge
SELECT sum(i), sum(y), sum(m), sum(DISTINCT k) AS once, try_sum(if(l > 0, l, 0)) AS big FROM edge
SELECT avg(i), avg(m), avg(y), mean(k), avg(DISTINCT m) AS once, sum(m) / count(*) AS share FROM edge
SELECT avg(w), sum(f), avg(f), sum(x), avg(x) FROM edge WHERE id IN (2, 3, 6, 7, 8)
SELECT min(s), max(s), min(x), max(x), max(d), min(ts), max(b), min(a), max(st), min(st) FROM edge
SELECT count(*), sum(i), avg(m), max(s), count_if(b) AS n, collect_list(i) AS l, every(b) AS e FROM edge WHERE false
SELECT count_if(b), bool_and(b), bool_or(b), every(i > 0) AS e, some(k > 30) AS s, any(b) FROM edge
SELECT first(i) AS f, first(i, true) AS g, last(s) AS l, any_value(i) AS v, any_value(i, true) AS w, first(i) IGNORE NULLS AS h FROM edge
SELECT min_by(s, id), max_by(s, id), max_by(id, i), min_by(id, st) AS by_struct FROM edge
SELECT sort_array(collect_list(k)) AS l, sort_array(collect_set(k)) AS s, size(array_agg(DISTINCT b)) AS n FROM edge
SELECT round(stddev(k), 9) AS a, round(var_pop(m), 0) AS b, round(skewness(k), 9) AS c, round(kurtosis(k), 9) AS d, round(corr(k, y), 9) AS e, round(covar_samp(k, y), 9) AS f FROM edge
SELECT id, stddev(k), variance(k), stddev_pop(k), skewness(k), kurtosis(k), corr(k, y), covar_pop(k, y), covar_samp(k, y) FROM edge GROUP BY id
SELECT stddev(x), var_pop(x), skewness(x), kurtosis(x), corr(x, id) FROM edge
SELECT median(k), median(m), percentile(k, 0.3) AS p, percentile(y, array(0.1, 0.9)) AS q, percentile_cont(0.25) WITHIN GROUP (ORDER BY k) AS c, percentile_disc(0.25) WITHIN GROUP (ORDER BY k) AS d FROM edge
SELECT percentile_approx(k, 0.5) AS a, percentile_approx(m, array(0, 0.1, 0.25, 0.3, 0.5, 0.7, 0.9, 1)) AS b, approx_percentile(id, array(0.25, 0.5, 0.75), 1000) AS c, percentile_approx(d, 0.5) AS d, percentile_approx(x, 0.95) AS e FROM edge WHERE id <> 0
SELECT percentile_approx(id, array(0.1, 0.2, 0.25, 0.3, 0.5, 0.6, 0.7, 0.75, 0.9)) AS a FROM edge WHERE id < 10
SELECT bit_and(k), bit_or(y), bit_xor(l), mode(b) AS common FROM edge
SELECT sum(k) FILTER (WHERE b) AS s, count(*) FILTER (WHERE i > 0) AS c, avg(m) FILTER (WHERE NOT b) AS a FROM edge
SELECT listagg(t, '|') WITHIN GROUP (ORDER BY id DESC) AS joined, concat_ws(',', sort_array(collect_set(t))) AS other FROM edge
SELECT round(100 * sum(CASE WHEN b THEN 1 ELSE 0 END) / count(*), 1) AS pct, upper(max(s)) AS top, CAST(sum(m) AS STRING) AS total FROM edge
SELECT b, round(regr_slope(y, k), 9) AS s, round(regr_intercept(y, k), 9) AS c, regr_slope(y, 1) AS flat FROM edge GROUP BY b
-- GROUP BY
SELECT b, count(*) AS n FROM edge GROUP BY b HAVING n > 2
SELECT b, sum(k) AS k FROM edge GROUP BY 1 HAVING sum(k) > 0 AND k > 1 ORDER BY k
SELECT upper(trim(t)) AS u, count(*) AS n FROM edge GROUP BY upper(trim(t))
SELECT concat(upper(trim(t)), '!') AS u, count(*) AS n FROM edge GROUP BY trim(t)
SELECT lower(t) AS u, 'x' AS c, 1 AS one, count(*) AS n FROM edge GROUP BY u, c, one
SELECT k % 2 AS k, count(*) AS n FROM edge GROUP BY k
SELECT round(x, 1) AS r, year(ts) + 1 AS y, round(avg(m), 1) AS a FROM edge GROUP BY ALL
SELECT date_trunc('year', ts) AS y, year(date_trunc('year', ts)) AS n, date_format(date_trunc('year', ts), 'yy') AS s FROM edge GROUP BY date_trunc('year', ts)
SELECT round(x, 1) AS r, upper(t) AS u, try_cast(n AS INT) AS c FROM edge GROUP BY x, t, n
SELECT b, k, count(*) AS n, grouping(k) AS g, grouping_id(b, k) AS i FROM edge GROUP BY ROLLUP (b, k)
SELECT b, k, count(*) AS n, grouping_id() AS i FROM edge GROUP BY b, k WITH CUBE
SELECT b, k, count(*) AS n FROM edge GROUP BY GROUPING SETS ((b, k), (b), ())
SELECT b, k, count(*) AS n FROM edge GROUP BY b, k GROUPING SETS ((b), (k))
SELECT b, upper(t) AS u, count(*) AS n FROM edge GROUP BY b, CUBE (upper(t))
SELECT b, count(*) AS n FROM edge WHERE false GROUP BY ROLLUP (b)
SELECT st.p, count(*) AS n FROM edge GROUP BY st.p
SELECT b FROM edge GROUP BY b ORDER BY count(*) DESC, b
SELECT x, f, count(*) AS n FROM edge GROUP BY x, f
-- Ordering
SELECT i FROM edge ORDER BY i
SELECT x FROM edge ORDER BY x DESC
SELECT s FROM edge ORDER BY 1 DESC NULLS FIRST LIMIT 4 OFFSET 1
SELECT id FROM edge ORDER BY st, a DESC, id
SELECT -id AS id FROM edge ORDER BY id % 3, edge.id LIMIT ALL
SELECT DISTINCT b, k FROM edge ORDER BY ALL
SELECT DISTINCT upper(t) AS u FROM edge ORDER BY u
SELECT /*+ REPARTITION(2) */ id FROM edge DISTRIBUTE BY b SORT BY id
-- Windows
SELECT id, row_number() OVER (ORDER BY i) AS r, rank() OVER (PARTITION BY b ORDER BY k DESC) AS s, dense_rank() OVER (ORDER BY k NULLS LAST) AS t, ntile(5) OVER (ORDER BY id) AS u, percent_rank() OVER (ORDER BY k) AS v, cume_dist() OVER (ORDER BY x) AS w FROM edge
SELECT id, lag(i) OVER w AS p, lead(m, 2, 0) OVER w AS q, lag(k) IGNORE NULLS OVER w AS r, nth_value(s, 2) OVER w AS u, last(b, true) OVER w AS v, first_value(i) IGNORE NULLS OVER w AS z FROM edge WINDOW w AS (ORDER BY id)
SELECT id, sum(k) OVER (ORDER BY b) AS p, avg(m) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS q, count(*) OVER () AS r, max(s) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS u, collect_list(k) OVER (ORDER BY id ROWS 1 PRECEDING) AS v FROM edge
SELECT id, sum(id) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) AS p, count(*) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND CURRENT ROW) AS q, count(*) OVER (ORDER BY d DESC RANGE 40 PRECEDING) AS r FROM edge
SELECT b, round(100 * sum(m) / sum(sum(m)) OVER (), 2) AS share, rank() OVER (ORDER BY count(*)) AS r FROM edge GROUP BY b
SELECT id, count_if(b) OVER (ORDER BY id) AS p, size(collect_set(k) OVER (PARTITION BY b)) AS q, datediff(d, lag(d) OVER (ORDER BY id)) AS r FROM edge
-- Joins
SELECT /*+ BROADCAST(r) */ l.id, r.id FROM edge l JOIN edge r ON l.i = r.k
SELECT l.id, r.id AS other FROM edge l LEFT JOIN edge r ON l.i <=> r.k AND r.k <> 0 AND l.y / r.k > 0
SELECT l.id, r.s FROM edge AS l RIGHT OUTER JOIN edge AS r ON l.i = r.k + 1
SELECT * FROM (SELECT k, id FROM edge) l FULL JOIN (SELECT s, l AS k FROM edge) r USING (k)
SELECT k, l.k, r.k, r.* FROM (SELECT id, k FROM edge) l LEFT JOIN (SELECT s, i AS k FROM edge) r USING (k)
SELECT * FROM (SELECT s, id FROM edge) NATURAL JOIN (SELECT id, k FROM edge)
SELECT * FROM (SELECT id, i FROM edge) l LEFT SEMI JOIN edge r ON l.i = r.k
SELECT * FROM (SELECT id, i FROM edge) l ANTI JOIN edge r USING (i)
SELECT count(*) AS n FROM edge l, edge r CROSS JOIN edge m WHERE l.i = r.k
SELECT l.id, m.id AS other FROM edge l LEFT JOIN (edge r JOIN edge m ON r.id = m.k) ON l.id = r.id
SELECT id, twice FROM edge, LATERAL (SELECT k * 2 AS twice) q
-- Subqueries
SELECT id, (SELECT max(k) FROM edge) AS top, (SELECT count(*) FROM edge r WHERE r.k = o.i) AS n FROM edge o
SELECT id FROM edge o WHERE EXISTS (SELECT 1 FROM edge r WHERE r.k = o.i) AND NOT EXISTS (SELECT * FROM edge r WHERE r.k = o.id + 2)
SELECT id, i IN (SELECT l FROM edge WHERE l > 0) AS found FROM edge WHERE i NOT IN (SELECT k FROM edge WHERE k > 2)
SELECT id FROM edge WHERE (i, k) IN (SELECT id, k FROM edge)
SELECT id FROM edge WHERE (i, k) NOT IN (SELECT id, k FROM edge)
SELECT id FROM edge WHERE m > (SELECT avg(m) FROM edge WHERE id <> 5) / 1000
WITH edge AS (SELECT id, k FROM edge WHERE b), b(u, v) AS (SELECT * FROM edge) SELECT u, v, k FROM b JOIN edge ON u = id
SELECT * FROM (WITH q AS (SELECT id FROM edge) SELECT max(id) FROM q) AS z(top)
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4) SELECT * FROM r
-- Set operations
SELECT i FROM edge UNION SELECT m FROM edge
SELECT d, NULL AS z FROM edge UNION ALL SELECT ts, 'x' FROM edge ORDER BY d DESC, z LIMIT 5
SELECT k FROM edge EXCEPT ALL SELECT i FROM edge
SELECT k FROM edge UNION ALL SELECT id FROM edge INTERSECT SELECT i FROM edge
(SELECT id FROM edge ORDER BY id LIMIT 2) UNION ALL (SELECT k FROM edge MINUS SELECT 1)
SELECT '1' AS v UNION ALL SELECT 2
-- Generators
SELECT id, explode(a) FROM edge
SELECT id, explode_outer(sa) AS v FROM edge
SELECT id, posexplode(mp) FROM edge
SELECT id, posexplode_outer(a) AS (j, v) FROM edge
SELECT id, v FROM edge LATERAL VIEW explode(a) e AS v WHERE v > 1
SELECT id, e.*, u FROM edge LATERAL VIEW OUTER explode(mp) e AS key, v LATERAL VIEW explode(split(t, 'd')) AS u
SELECT id, p, q FROM edge LATERAL VIEW inline(array(st)) e
SELECT id, u, v FROM edge LATERAL VIEW json_tuple(js, 'a', 'b') e AS u, v
SELECT id, stack(2, 'i', i, 'k', k) AS (name, v) FROM edge
SELECT id, v FROM edge, LATERAL explode(a) AS e(v)
SELECT * FROM explode(array(1, 2)) CROSS JOIN range(2)
SELECT explode(sequence(1, 3)) AS n ORDER BY n DESC
-- Pivots
SELECT * FROM (SELECT b, k, m FROM edge) PIVOT (sum(m) FOR k IN (1, 2 AS two, 99))
SELECT * FROM (SELECT b, t, id FROM edge) PIVOT (count(id) AS n, max(id) AS top FOR t IN ('x', 'e'))
SELECT * FROM (SELECT id, i, l FROM edge) UNPIVOT (v FOR name IN (i, l AS big))
SELECT * FROM (SELECT id, i, k FROM edge) UNPIVOT INCLUDE NULLS (v FOR name IN (i, k)) AS u
-- Names and VALUES
SELECT ID, Edge.S, st.P, `k`, (i), CAST(y AS INT), mp['a'] AS v, id + 1, upper(t), 1, 'a' FROM edge
SELECT * EXCEPT (s, bin), st.* FROM edge
SELECT id + 1 AS next, next * 2 AS twice, k AS `two words`, i AS `select` FROM edge;
SELECT * FROM VALUES (1, 'a'), (2.5, NULL) AS v(n, s)
SELECT * FROM (VALUES 1, 2)
VALUES (1, DATE '2024-01-01'), (NULL, NULL)
SELECT q.* FROM (SELECT id, k AS id FROM edge) q
SELECT id FROM edge WHERE k <> 0 AND y / k > 1
SELECT id FROM edge WHERE n RLIKE '^\\d\\d$' AND CAST(n AS INT) > 1
SELECT b, avg(w) a, avg(m) c, avg(DISTINCT m) e FROM edge WHERE id <> 5 GROUP BY b
SELECT id, avg(m) OVER (ORDER BY id ROWS 1 PRECEDING) a, avg(CAST(l AS DECIMAL(38,0))) OVER (PARTITION BY b) c FROM edge
SELECT avg(CAST(m / 100000000 AS DECIMAL(38,37))) a, avg(CAST(0.5 AS DECIMAL(1,1))) c FROM edge WHERE id <> 5
SELECT sum(m) / sum(k) a, sum(m) / sum(m + 1) c, avg(m) FILTER (WHERE id < 0) e FROM edge
SELECT id, inline_outer(arrays_zip(a, sa)) FROM edge
