SELECT * FROM edge
FROM edge SELECT id, i + 0, s, s ORDER BY id DESC LIMIT 3 OFFSET 1
SELECT * EXCLUDE (mp, st, bin) REPLACE (k * 2 AS k) RENAME (s AS "Some Text") FROM edge
SELECT COLUMNS('^[ik]$') FROM edge ORDER BY ALL
SELECT k + 1 AS next, next * 2 AS twice FROM edge WHERE twice > 2
SELECT id AS k, k AS id FROM edge ORDER BY edge.k DESC, edge.id
SELECT id FROM edge ORDER BY x DESC, id
SELECT s FROM edge ORDER BY s NULLS FIRST
SELECT 1 AS one, 'a', NULL AS nothing, 1.5, 1e0, DATE '2024-01-01'
SELECT b, k > 0 AS up, count(*), count(i), count(DISTINCT k), sum(i), sum(l), avg(i), avg(m), sum(m), min(s), max(d) FROM edge GROUP BY ALL
SELECT count(*), sum(i), avg(m), max(s), count_if(b), list(i ORDER BY id), string_agg(s ORDER BY id), median(m), stddev(k) FROM edge WHERE id < 0
SELECT 1 AS one FROM (SELECT count(*) FROM edge)
SELECT 5 AS five, count(*) FROM edge GROUP BY 1
SELECT b, sum(k) AS k FROM edge GROUP BY b HAVING sum(k) > 0 ORDER BY count(*), b
SELECT count(*) FILTER (k > 0), sum(DISTINCT k) FILTER (WHERE b), avg(DISTINCT k), count_if(b), sum(b), bool_and(b), bool_or(b), bit_or(k), sum(f), count(DISTINCT (b, k > 0)), median(d), median(ts), median(ntz) FROM edge
SELECT b, median(k), median(m), median(y), median(s), quantile_cont(k, 0.3), quantile_cont(m, 0.9), quantile_disc(k, 0.3), quantile_disc(s, 0.75), quantile_disc(k, 0) FROM edge GROUP BY b
SELECT b, stddev(k), stddev_pop(m), variance(k), var_pop(k), corr(k, id), covar_samp(k, id), arg_max(s, id), arg_min(i, id), max_by(a, d) FROM edge GROUP BY b
SELECT b, arg_max_null(s, id), arg_max_null(k, id) FILTER (id < 4) FROM edge GROUP BY b
SELECT b, string_agg(t, '|' ORDER BY k DESC, id), string_agg(DISTINCT k::VARCHAR ORDER BY k::VARCHAR), list(i ORDER BY x NULLS FIRST), first(i ORDER BY id), last(s ORDER BY id), any_value(i ORDER BY id), list(k ORDER BY id) FILTER (id > 5) FROM edge GROUP BY b
SELECT b, k, grouping(b, k), count(*) FROM edge GROUP BY ROLLUP (b, k)
SELECT b, count(*), sum(k) FROM edge WHERE id < 0 GROUP BY CUBE (b)
SELECT DISTINCT b, k % 2 AS odd FROM edge ORDER BY 1, 2
SELECT DISTINCT ON (b) id, s FROM edge ORDER BY b, k DESC, id
SELECT id, b FROM edge QUALIFY row_number() OVER (PARTITION BY b ORDER BY k DESC, id) = 1
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(i) OVER w, count(*) OVER w, avg(m) OVER w FROM edge WINDOW w AS (ORDER BY k)
SELECT id, ntile(5) OVER w, lag(k) OVER w, lead(k, 2, id) OVER w, lag(k IGNORE NULLS) OVER w, first_value(i) OVER w, last_value(k IGNORE NULLS) OVER w, nth_value(s, 3) OVER w, string_agg(t, ',') OVER w, list(k) OVER w FROM edge WINDOW w AS (ORDER BY id)
SELECT id, sum(k) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), count(*) FILTER (b) OVER (ORDER BY k DESC RANGE 2 PRECEDING), count(DISTINCT k) OVER (PARTITION BY b), median(k) OVER (), count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 40 DAY PRECEDING AND CURRENT ROW) FROM edge
SELECT b, round(100 * sum(k) / sum(sum(k)) OVER (), 1) AS share FROM edge GROUP BY b
SELECT k, label, id FROM edge JOIN source.codes USING (k)
SELECT k, codes.label, id FROM edge FULL JOIN source.codes USING (k)
SELECT e.id, c.label, o.id FROM edge e LEFT JOIN "source.codes" c ON c.k = e.k AND e.id > 1 RIGHT JOIN edge o ON o.id = e.id + c.k
SELECT e.id, c.one FROM edge e LEFT JOIN (SELECT k, 1 AS one FROM source.codes) c ON c.k < e.k OR c.k IS NULL WHERE e.id < 5
SELECT id FROM edge SEMI JOIN source.codes USING (k)
SELECT id FROM edge ANTI JOIN source.codes USING (k)
SELECT count(*) FROM edge, source.codes
SELECT id, label FROM edge NATURAL JOIN source.codes
SELECT e.id, o.id FROM edge e ASOF LEFT JOIN edge o ON e.b = o.b AND e.d > o.d
SELECT e.id, o.id FROM edge e ASOF JOIN edge o ON e.k <= o.id
WITH one AS (SELECT k, id FROM edge WHERE b), two(key) AS (SELECT max(k) FROM one) SELECT * FROM one, two
WITH edge AS (SELECT id + 1 AS id FROM edge) SELECT x.id FROM edge x JOIN edge y ON x.id = y.id * 2
SELECT k FROM edge UNION SELECT m FROM edge ORDER BY 1
SELECT k, s FROM edge UNION ALL BY NAME SELECT label AS s, 1 AS extra FROM source.codes
SELECT k FROM edge EXCEPT ALL SELECT k FROM source.codes
(SELECT k FROM edge ORDER BY id LIMIT 4) INTERSECT SELECT k FROM source.codes
SELECT id, (SELECT max(k) FROM source.codes) AS top, (SELECT label FROM source.codes WHERE k = 3) AS three FROM edge
SELECT id, (SELECT count(*) FROM source.codes c WHERE c.k < e.k) AS below, (SELECT max(label) FROM source.codes c WHERE c.k = e.k) AS label FROM edge e
SELECT id, (SELECT label FROM source.codes c WHERE c.k <= e.k ORDER BY k DESC, label LIMIT 1) AS nearest FROM edge e
SELECT id, k IN (SELECT k FROM source.codes) AS known, k > ALL (SELECT k FROM source.codes WHERE k > 0) AS beyond, k IN (SELECT o.k FROM edge o WHERE o.b = e.b AND o.id <> 0) AS near FROM edge e
SELECT id FROM edge e WHERE NOT EXISTS (FROM source.codes c WHERE c.k = e.k) AND k NOT IN (SELECT id FROM edge)
SELECT e.id, c.label FROM edge e, LATERAL (SELECT label FROM source.codes WHERE k > e.k) c
SELECT id, unnest(a) AS item FROM edge
SELECT id, unnest(a), unnest(sa) FROM edge
SELECT id, unnest(st) FROM edge
SELECT id, item FROM edge, unnest(a) AS items(item) WHERE item > 1
SELECT id, word FROM edge, unnest(string_split(s, ' ')) AS words(word)
SELECT id, n2 FROM edge, generate_series(1, k) AS g(n2)
SELECT * FROM generate_series(1, 10, 3), range(2), unnest(['a', NULL])
SELECT m::DATE AS month FROM generate_series(DATE '2025-01-01', DATE '2025-04-01', INTERVAL 1 MONTH) AS t(m)
SELECT * FROM range(TIMESTAMP '2025-01-01', TIMESTAMP '2025-01-03', INTERVAL 12 HOUR)
SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) AS v(n, s), (VALUES (1), (2)) AS w(z)
PIVOT (SELECT b, k, id FROM edge) ON k IN (1, 2) USING sum(id) GROUP BY b
SELECT id * 2 AS twice FROM (SELECT id FROM edge ORDER BY k, id LIMIT 5) WHERE id > 1 ORDER BY 1
-- Thousands of prices, compared as text so that the last bit counts
WITH p AS (SELECT n, ((n * 7919 % 100003 - 30000) * 0.01)::DECIMAL(10, 2) AS m, (n * 7919 % 100003 - 30000) / 1000 AS x FROM range(3000) AS r(n)) SELECT n, round(x, 2)::VARCHAR, round(m / 2, 2)::VARCHAR, round(x * 1e11, 1)::VARCHAR, round(x::FLOAT, 2), round(x * 5000, -1)::VARCHAR, x::DECIMAL(9, 2), (x * 1e17)::DECIMAL(38, 2), (x * 10)::INTEGER, (m / 7)::VARCHAR, (x * pow(2, n % 200 - 100))::VARCHAR, m::FLOAT, round(m * 0.075, 2) FROM p
WITH p AS (SELECT n, ((n * 7919 % 100003 - 30000) * 0.01)::DECIMAL(10, 2) AS m, (n * 7919 % 100003 - 30000) / 1000 AS x FROM range(3000) AS r(n)) SELECT n // 6, avg(m)::VARCHAR, avg(n * n)::VARCHAR, median(m), median(x)::VARCHAR, quantile_cont(x, 0.9)::VARCHAR, quantile_cont(m, 0.35), quantile_cont(n * n, 0.1)::VARCHAR, quantile_disc(m, 0.7), quantile_disc(x, 0.5) FROM p GROUP BY ALL
WITH p AS (SELECT n, DATE '2023-12-25' + (n % 70)::INTEGER AS early, DATE '2023-01-20' + (n // 4)::INTEGER AS late FROM range(3000) AS r(n)) SELECT n, date_sub('month', early, late), date_sub('year', late, early), date_diff('week', early, late), early + INTERVAL (n % 15) MONTH, strftime(late, '%U %W %V %G %j') FROM p
