-- Where the engines, or the ways of writing one query, are most likely to part.
SELECT id, k = ANY ([1,2,3]) FROM edge
SELECT id, e FROM edge, (SELECT unnest(a) e)  -- refused: outer list
SELECT id, (SELECT label FROM source.codes c WHERE c.k = e.k) FROM edge e WHERE k <> 2
SELECT id FROM edge, unnest(a)
SELECT id, u.v, w.z FROM edge, unnest(a) u(v), unnest(sa) w(z)
SELECT id, u.v FROM edge JOIN unnest(a) u(v) ON v > k  -- refused: outer list
SELECT id, unnest([st, st], recursive := true) FROM edge
SELECT id, n2 FROM edge, generate_series(d, d+2, INTERVAL 1 DAY) g(n2)
SELECT id, n2 FROM edge, generate_series(d, d+2, INTERVAL (id+1) DAY) g(n2)  -- refused: with this step
SELECT count(*) FROM edge HAVING count(*) > 100
SELECT 1 FROM edge GROUP BY ()
SELECT k, k FROM edge GROUP BY 1, 2 ORDER BY 2
SELECT DISTINCT k FROM edge ORDER BY id  -- refused: DISTINCT sorted by another column
SELECT DISTINCT 1 FROM edge
SELECT b FROM edge GROUP BY b ORDER BY sum(k) DESC LIMIT 1
SELECT * FROM edge USING SAMPLE 3  -- refused: SAMPLE
SELECT id FROM edge LIMIT 0
SELECT id FROM edge ORDER BY id OFFSET 10
SELECT e.id, o.id FROM edge e POSITIONAL JOIN edge o  -- refused: POSITIONAL JOIN
SELECT id, count(*) OVER (ORDER BY x RANGE BETWEEN 2.5 PRECEDING AND 1 FOLLOWING), sum(k) OVER (ORDER BY m RANGE 1.5 PRECEDING), count(*) OVER (ORDER BY d RANGE 3 PRECEDING) FROM edge WHERE id not in (5,6,7)
SELECT id, count(*) OVER (ORDER BY k RANGE BETWEEN 1.5 PRECEDING AND CURRENT ROW) FROM edge
SELECT id, count(*) OVER (ORDER BY k RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), count(*) OVER (ORDER BY k RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) FROM edge
SELECT id, sum(k) OVER (PARTITION BY b ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM edge
SELECT id, lag(k, -1) OVER (ORDER BY id), lead(k,0) OVER (ORDER BY id), lag(s,1,'x') over (order by id), lag(k,2,0 IGNORE NULLS) OVER (ORDER BY id) FROM edge
SELECT id, round(sum(m) OVER (PARTITION BY b) / nullif(sum(m) OVER (), 0) * 100 + coalesce(avg(m) OVER (PARTITION BY b, k>0),0), 2) FROM edge
SELECT b, round(avg(m)/stddev(m)+ median(k) / count(*) filter (k>0), 2)::VARCHAR, upper(max(s) || string_agg(t order by id)) FROM edge GROUP BY b
SELECT k % 2 AS k, count(*) FROM edge GROUP BY k ORDER BY 1, 2
SELECT max(x), min(x), sum(x), avg(x), median(x), count(distinct x), quantile_disc(x,0.9), arg_max(id,x), corr(k,1), max(b), min(bin) FROM edge
SELECT b, median(x), quantile_cont(f,0.3), median(l), stddev(1) FROM edge GROUP BY b
SELECT approx_count_distinct(k), approx_quantile(k,0.5) > -100, approx_quantile(m,0.5) > -100, approx_quantile(x,0.25) IS NULL FROM edge WHERE id<5
SELECT id, (SELECT sum(c.k) FROM source.codes c WHERE c.k > e.k AND EXISTS (FROM edge z WHERE z.k = c.k AND z.id > e.id)) FROM edge e
SELECT b, (SELECT count(*) FROM source.codes WHERE k < max(e.k)) FROM edge e GROUP BY b
SELECT e.id, c.label FROM edge e LEFT JOIN source.codes c ON c.k = e.k AND c.k IN (SELECT id FROM edge WHERE b)
SELECT e.id, c.label FROM edge e LEFT JOIN LATERAL (SELECT label FROM source.codes WHERE k = e.k ORDER BY label LIMIT 1) c ON true
SELECT s COLLATE NOCASE FROM edge ORDER BY 1  -- refused: COLLATE
SELECT edge FROM edge
SELECT (i,k) FROM edge  -- refused: TUPLE
SELECT (SELECT 1 WHERE false), EXISTS (SELECT 1), 1 IN (SELECT NULL)
SELECT NULL AS z UNION ALL SELECT NULL
SELECT st, count(*) FROM edge GROUP BY st
SELECT id AS "a`b", k AS "x.y", 1 AS "É" FROM edge ORDER BY "x.y", 1
WITH "my cte" AS (SELECT id AS "a b", id+1 AS "A.b" FROM edge) SELECT "a b" + "A.b" FROM "my cte" WHERE "A.b" > 2
SELECT sum(k) FILTER (b) , first(k ORDER BY id) FILTER (b), arg_max(s,id) FILTER (NOT b) FROM edge
SELECT first(k) FROM edge  -- refused: `first` without ORDER BY
SELECT id, arg_max(s,k*100+id) FILTER (b) OVER (), list(k) FILTER (b) OVER (ORDER BY id), string_agg(t) FILTER (b) OVER (ORDER BY id), first(k) OVER (ORDER BY id) FROM edge
SELECT id, count(*) OVER (PARTITION BY 1), row_number() OVER (ORDER BY 1, id) FROM edge
m // k
w * 2  -- refused: Spark rounds the result
w + w  -- refused: Spark rounds the result
y * y
y % y
i // -1
i % -1
- y
abs(y)
round(y, -1)
round(l, 2)
round(m, 5)
round(m, -9)
sign(f)
m::DECIMAL(4,1)
l::HUGEINT * l
x::HUGEINT  -- refused: DOUBLE to HUGEINT
substr(s, 0)
substr(s, i)
substr(s, k, i)
left(s, i)
s[i]
a[i]
a[i:k]
s[k:i]
repeat(s, -1)
lpad(s, -1, 'x')
replace(s, '', 'x')
translate(s, 'aa', 'xy')
rtrim(s, '')
chr(k)
concat(NULL, s)
concat(a, a)  -- refused: concat(INTEGER[]
s || NULL
NULL + 1
greatest(NULL, s)
coalesce(NULL, NULL)
regexp_replace(s, '^', 'x')
regexp_replace(s, '^a|b$', 'x', 'g')
regexp_matches(s, '(?i)STRASSE|οδος')
regexp_matches(s, '[^a]', 'i')
regexp_matches(s, 'a{,2}')
regexp_extract(s, '(a|ab)(c|bcd)?', 0)
regexp_matches(s, '[\s\w-]+$')
regexp_matches(s, '[]a]')
ts + INTERVAL 1 MONTH
ntz - INTERVAL '1 month 1 day'
ntz + INTERVAL (x) SECOND
d + INTERVAL '-1 day'
date_trunc('millisecond', ts)
date_trunc('day', d)
date_diff('hour', d, DATE '2024-01-01')
date_diff('microsecond', ts, ntz)
date_diff('decade', ts, ntz)
date_diff('second', ts, ntz)
epoch(INTERVAL 1 DAY + INTERVAL 1 HOUR * k)
hour(ts - ntz)
minute(ntz - d)
day(ts - ntz)
ts - ntz >= INTERVAL 1 MONTH
ts AT TIME ZONE 'America/New_York'
ts AT TIME ZONE 'UTC'
to_timestamp(x)
strftime(d, ' ')
strftime(ts, '%Y-%m-%d %H:%M:%S %Z')  -- refused: with %Z
d + i
list_sum([x, 1])
flatten([a, a, NULL])
map_contains(mp, 'a')
map_values(mp)
len([])
st IS NULL
list_contains(a, k)
list_contains([x], x)
list_transform(a, lambda v: round(v / 3, 2)::VARCHAR || s)
bin::VARCHAR  -- refused: BLOB to VARCHAR
md5(bin)
TRY_CAST(m AS TINYINT)
TRY_CAST(x AS FLOAT)
TRY_CAST(w AS DECIMAL(10,2))
TRY_CAST(sa AS INTEGER[])
b + 1  -- refused: No function matches
i::UINTEGER  -- refused: to UINTEGER
f::VARCHAR  -- refused: FLOAT to VARCHAR
regexp_matches(s, t)  -- refused: argument 2 not a literal
regexp_matches(s, '(?m)^a')  -- refused: in the pattern
regexp_replace(s, 'a*', '-', 'g')  -- refused: can match nothing
random()  -- refused: random()
hash(s)  -- refused: hash(VARCHAR)
TRY(i + 1)  -- refused: TRY
ts - ntz  -- refused: type INTERVAL
SELECT rowid FROM edge  -- refused: rowid
SELECT a FROM edge ORDER BY a  -- refused: Sorting by a value of type INTEGER[]
SELECT DISTINCT mp FROM edge  -- refused: MAP
SELECT 1; SELECT 2  -- refused: A script
SELECT nothing FROM edge  -- refused: nothing
FROM read_csv('orders.csv')  -- refused: input tables alone
SELECT id // 2 AS pair, stddev(x), var_samp(x), stddev_pop(x), var_pop(x), covar_pop(k, id), bit_and(k), bit_xor(k) FROM edge GROUP BY ALL
SELECT id, stddev(x), stddev_pop(x), var_pop(x), corr(k, id) FROM edge GROUP BY id
SELECT (SELECT label FROM source.codes ORDER BY k DESC LIMIT 1), (SELECT count(*) FROM edge), (SELECT 'a')
[tan(k), asin(x), acos(x), atan(x), sinh(k), cosh(k), tanh(x), radians(x)]
[~ i, + i, trunc(i)]
[sha1(s), hex(bin), hex(encode(s))]
[octet_length(bin), char_length(s)]
make_timestamp(l // 1000000)
now() > TIMESTAMPTZ '2024-01-01' AND current_localtimestamp() > TIMESTAMP '2024-01-01'
ntz + (INTERVAL 1 DAY - INTERVAL 2 HOUR) + -INTERVAL 1 MONTH
k + d
INTERVAL 1 QUARTER + d
strftime('%Y', d)
list_sort(a, 'asc')
list_min(a)
s ILIKE 'A.B!%%' ESCAPE '!'
