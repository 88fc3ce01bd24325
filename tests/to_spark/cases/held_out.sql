-- Ordinary SQL that was written after the translator, to see what it misses.
round(m * 1.11, 2)
round(m / k, 2)
CAST(m * 100 AS INTEGER)
round(100.0 * i / nullif(k, 0), 1)
m * (1 - k / 100)
CAST(m * (1 - k / 100.0) AS DECIMAL(12, 2))
coalesce(m, 0) + coalesce(k, 0) * 0.5
floor(k / 10) * 10
(k / 7)::INT
mod(i, 10)
abs(x - m) < 0.01
power(1.05, k)
ln(1 + abs(k))
greatest(m, 0) - least(k, 0)
k::DOUBLE / (id + 1)
CASE WHEN m >= 1000 THEN 'high' WHEN m >= 1 THEN 'mid' ELSE 'low' END
CASE WHEN b THEN 1 ELSE 0 END + k
-m * 2
even(x)  -- refused: even(DOUBLE)
round_even(m, 1)  -- refused: round_even
upper(left(s, 1)) || lower(substr(s, 2))
trim(lower(s)) = 'pad'
length(s) - length(replace(s, ',', ''))
lpad(id::VARCHAR, 6, '0')
'ORD-' || id || '-' || year(d)
split_part(s, ' ', 1)
split_part(s, ',', -1)
nullif(trim(s), '')
regexp_replace(s, '[^0-9]', '', 'g')
regexp_matches(s, '^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}$')
regexp_extract(s, '^(\w+) (\w+)', 1)
substring(s FROM 2 FOR 4)
trim(BOTH 'a' FROM s)
s IS NULL OR s = ''
lower(s) IN ('hello world', 'x')
concat(left(s, 2), repeat('*', greatest(length(s) - 2, 0)))
md5(concat_ws('|', id, s, d, m))
len(string_split(s, ' '))
strip_accents(s)  -- refused: strip_accents
levenshtein(s, t)  -- refused: levenshtein
format('{:.2f}', m)  -- refused: {:.2f}
s.upper().trim()
instr(s, 'o') > 0
m::VARCHAR || ' EUR'
round(x, 1)::VARCHAR || '%'
json_extract_string('{"a": "b"}', '$.a') || s
date_trunc('year', d)::DATE
date_trunc('day', ntz) + INTERVAL '6 hours'
(date_trunc('month', d) + INTERVAL 1 MONTH - INTERVAL 1 DAY)::DATE
d - INTERVAL '30 days' > DATE '2024-01-01'
d BETWEEN '2024-01-01' AND '2024-12-31'
extract(dow FROM d) IN (0, 6)
extract(quarter FROM ts)
extract(isodow FROM ntz)
date_part('week', d)
date_part('hour', ntz)
datediff('year', d, DATE '2025-06-30')
date_diff('days', d, ntz)
date_sub('month', d, DATE '2025-06-30')
date_sub('year', d, DATE '2025-06-30')
strftime(d, '%Y-Q') || quarter(d)
strftime(ntz, '%Y-%m-%dT%H:%M:%SZ')
strftime(d, '%Y%m%d')::INTEGER
strptime('20240229', '%Y%m%d')::DATE - d
make_date(year(d), month(d), 1)
(DATE '2025-01-01' - d) // 365
extract(epoch FROM ntz - d::TIMESTAMP) / 3600
ntz - d::TIMESTAMP > INTERVAL 1 DAY
ts AT TIME ZONE 'Asia/Jakarta'
to_timestamp(1700000000 + k)::DATE
year(age(DATE '2025-01-01', d))  -- refused: age(
greatest(d, DATE '2024-01-01')
coalesce(d, ntz)
d < current_date + 36500
CAST(ntz AS TIME) > TIME '12:00'  -- refused: type TIME
TRY_CAST(n AS INT) IS NOT NULL
TRY_CAST(replace(n, ',', '') AS DECIMAL(18, 2))
coalesce(sa[1], 'none')
array_to_string(list_transform(sa, lambda v: upper(v)), ', ')
[v * 2 FOR v IN a IF v > 0 AND v < 100]
list_distinct(a) IS NULL  -- refused: list_distinct
k = ANY ([1, 2, 3])  -- refused: inside an expression
(k, id) IN ((1, 0), (2, 2))  -- refused: IN on a value of type STRUCT
a = [1, 2, 3]  -- refused: =(INTEGER[], INTEGER[])
st.p + 1
SELECT date_trunc('month', d) AS month, count(*) AS n, round(avg(m), 2) AS mean FROM edge WHERE d IS NOT NULL GROUP BY 1 ORDER BY 1
SELECT CASE WHEN k < 0 THEN 'neg' ELSE 'pos' END AS side, sum(CASE WHEN b THEN m ELSE 0 END) AS total FROM edge GROUP BY side HAVING count(*) > 1
SELECT id, sum(m) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS running FROM edge ORDER BY id
SELECT id, round(avg(m) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), 2) AS moving FROM edge
SELECT id, d - lag(d) OVER (ORDER BY d, id) AS gap, m / nullif(lag(m) OVER (ORDER BY id), 0) - 1 AS growth FROM edge
WITH marked AS (SELECT id, CASE WHEN k - lag(k) OVER (ORDER BY id) > 1 THEN 1 ELSE 0 END AS starts FROM edge) SELECT id, sum(starts) OVER (ORDER BY id) AS session FROM marked
WITH ranked AS (SELECT *, dense_rank() OVER (PARTITION BY b ORDER BY m DESC) AS place FROM edge) SELECT id, place FROM ranked WHERE place <= 2
SELECT id FROM edge WHERE m > (SELECT avg(m) FROM edge WHERE m < 100)
SELECT id FROM edge e WHERE m = (SELECT max(m) FROM edge o WHERE o.b = e.b)
SELECT c.label, count(e.id) AS n, coalesce(sum(e.m), 0) AS total FROM source.codes c LEFT JOIN edge e ON e.k = c.k GROUP BY c.label ORDER BY total DESC, label
SELECT c.* FROM source.codes c LEFT JOIN edge e USING (k) WHERE e.id IS NULL
SELECT 'all' AS scope, count(*) AS n FROM edge UNION ALL SELECT 'true', count(*) FROM edge WHERE b ORDER BY n
SELECT count(DISTINCT b) AS kinds, count(DISTINCT k) AS keys, count(*) - count(s) AS missing, 100.0 * count(s) / count(*) AS filled FROM edge
SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY k) AS p90, percentile_disc(0.5) WITHIN GROUP (ORDER BY m) AS mid FROM edge
SELECT quantile_cont(k, [0.25, 0.75]) AS quartiles FROM edge  -- refused: quantile_cont(INTEGER, DOUBLE[])
SELECT mode(k) AS commonest FROM edge WHERE k > 0 AND id <> 2  -- refused: mode(INTEGER)
SELECT id, (k - avg(k) OVER ()) / stddev(k) OVER () AS z FROM edge
SELECT b, array_agg(DISTINCT k ORDER BY k) AS keys FROM edge GROUP BY b
SELECT b, string_agg(t, ', ') AS texts FROM edge GROUP BY b  -- refused: `string_agg` without ORDER BY
SELECT row_number() OVER () AS n, id FROM edge  -- refused: `row_number` without ORDER BY
SELECT k, count(*) AS n FROM edge GROUP BY k HAVING n > 1 ORDER BY n DESC, k LIMIT 2
SELECT year(d) AS year, b, sum(m) AS total FROM edge GROUP BY GROUPING SETS ((year(d)), (b), ())
UNPIVOT (SELECT id, i, k FROM edge) ON i, k INTO NAME measure VALUE amount
PIVOT edge ON b USING count(*) GROUP BY k  -- refused: PIVOT without IN
WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 5) SELECT * FROM up  -- refused: RECURSIVE CTE
WITH days AS (SELECT unnest(generate_series(DATE '2024-02-27', DATE '2024-03-01', INTERVAL 1 DAY))::DATE AS day) SELECT day, count(id) AS n FROM days LEFT JOIN edge ON d = day GROUP BY day ORDER BY day
WITH span AS (SELECT min(d) AS lo, max(d) AS hi FROM edge WHERE year(d) = 2024) SELECT count(*) FROM span, generate_series(lo, hi, INTERVAL 1 DAY)
SELECT word, count(*) AS n FROM (SELECT unnest(string_split(lower(s), ' ')) AS word FROM edge) WHERE word <> '' GROUP BY word
SELECT id, tag FROM edge CROSS JOIN unnest(sa) AS tags(tag)
SELECT id, tag FROM edge LEFT JOIN unnest(sa) AS tags(tag) ON true
SELECT id, unnest(a) AS item, generate_subscripts(a, 1) AS place FROM edge
SELECT p.id, q.id AS other FROM edge p JOIN edge q ON p.id < q.id AND q.d BETWEEN p.d AND p.d + INTERVAL 60 DAY
SELECT id, CASE WHEN EXISTS (SELECT 1 FROM source.codes c WHERE c.k = edge.k) THEN 'known' ELSE 'new' END AS status FROM edge
SELECT id FROM edge WHERE (k, id) IN (SELECT k, k FROM source.codes)  -- refused: over several columns
SELECT b, max(d) - min(d) AS days, date_diff('day', min(ntz), max(ntz)) AS span, max(m) - min(m) AS spread FROM edge GROUP BY b
SELECT b, sum(m * k) / sum(k) AS weighted, sum(k) // 2 AS half, sum(k) % 2 AS odd, (sum(k) + 1)::INTEGER AS next, round(sum(k) / count(*), 2) AS mean FROM edge GROUP BY b
SELECT st.*, id FROM edge
SELECT b, list({'id': id, 'k': k} ORDER BY id) AS members FROM edge GROUP BY b
SELECT min(COLUMNS(['i', 'k'])), max(COLUMNS('^m$')) FROM edge
SELECT DISTINCT year(d) AS year FROM edge ORDER BY year DESC NULLS LAST LIMIT 3
SELECT b, count(*) AS n FROM edge GROUP BY b QUALIFY rank() OVER (ORDER BY count(*) DESC) = 1
