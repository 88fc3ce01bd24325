-- Expressions as they turn up in pipelines, written without regard to the function table.
concat(upper(substr(s, 1, 1)), lower(substr(s, 2)))
trim(regexp_replace(lower(s), '[^a-z0-9]+', '-'))
regexp_replace(s, '[\\r\\n\\t]', ' ')
regexp_replace(s, '(?i)hello', 'Hi')
regexp_replace(s, '\\b(\\w)', '<$1>')
regexp_replace(s, '^(.).*(.)$', '$1***$2')
regexp_extract(ds, '^(\\d{4})-(\\d{2})', 1)
regexp_extract(s, '([^,]*),([^,]*)', 2)
s RLIKE '^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\\.[A-Za-z]{2,}$'
n RLIKE '^-?[0-9]+(\\.[0-9]+)?$'
s REGEXP 'l+o'
s RLIKE '^\\s*$'
lower(s) LIKE '%world'
s LIKE 'a_b%'
s NOT ILIKE '%STRASSE%'
length(trim(s)) > 0
char_length(s) - length(replace(s, 'l', ''))
substring_index(substring_index(s, ',', 2), ',', -1)
element_at(split(s, ' '), -1)
size(split(s, '\\|'))
split(s, ',', -1)
split(ds, '[-/]')
lpad(CAST(k AS STRING), 3, '0')
rpad(s, 5, '')
concat_ws(' ', t, NULL, s)
concat(repeat('*', greatest(length(s) - 4, 0)), right(s, 4))
initcap(lower(trim(t)))
ucase(left(s, 3))
instr(s, '')
locate('', s, 3)
locate('l', s, 0)
position('o', s, 6)
translate(s, 'aeiou', '')
ascii(t) + 1
char(65 + k)
format_string('%s-%04d', t, k)
format_string('%.1f%%', x * 100)
printf('%5.2f', CAST(m AS DOUBLE))
format_number(m * 1000, 0)
format_number(x, '#,##0.00')
to_char(m, '99999999.99')
to_char(d, 'yyyy/MM')
parse_url(concat('https://example.org/p?q=', k), 'QUERY', 'q')
parse_url('https://www.example.org:8080/a/b?x=1#top', 'HOST')
sha2(concat_ws('||', s, i, d), 256)
md5(CAST(i AS STRING))
upper(hex(unhex(md5(s))))
sha2(s, 384)
abs(hash(s)) % 10
pmod(xxhash64(s), 16)
CAST(unbase64(base64(CAST(s AS BINARY))) AS STRING)
to_binary(s, 'utf-8')
luhn_check(n)
CAST(i AS DOUBLE) / 3
CAST(i AS DECIMAL(12, 2)) / 100
CAST(m * 100 AS BIGINT)
CAST(round(x) AS INT)
CAST(trim(n) AS SMALLINT)
CAST(f AS INT)
CAST(i AS BOOLEAN)
CAST(l AS FLOAT)
CAST(l AS STRING)
CAST(m / 7 AS DECIMAL(12, 4))
CAST(x / 3 AS STRING)
CAST(w AS DECIMAL(10, 2))
CAST(w * 0 AS STRING)
CAST(sa AS STRING)
CAST(array(x, f) AS STRING)
CAST(split(n, ' ') AS ARRAY<INT>)
try_cast(ds AS DATE) IS NULL
try_cast(s AS BOOLEAN)
try_cast(m AS TINYINT)
try_cast(x AS DECIMAL(5, 2))
double(n)
m * (1 - 0.15) * (1 + 0.075)
round(m * 1.19, 2)
round(i / 7, 2)
round(m / nullif(k, 0), 3)
round(x * 100) / 100
round(n, 1)
round(2.5) + round(-2.5)
round(l, -3)
bround(f, 1)
floor(i / 10) * 10
ceil(m / 5)
ceiling(x / 0.25)
floor(n)
i % 2 = 0
-7 % k
l div 1000
7 div 2
abs(i - k) <= 5
sign(i) * sqrt(abs(i))
power(1 + m / 100, 12)
pow(2, k)
exp(ln(x))
log(10, l)
log10(m)
ln(1 + abs(x))
sqrt(pow(x, 2) + pow(f, 2))
2 * 6371 * asin(sqrt(pow(sin(radians(k) / 2), 2)))
greatest(m, 0)
least(i, l, y)
greatest(x, 0)
greatest(ts, ntz)
i * 1e2
f * 1.1
f + 1
y * y
y / 2
l - 1
m - 0.005
shiftright(i, 33)
i & 255
bit_count(l)
bit_count(y)
isnan(f) OR f IS NULL
nanvl(x, NULL)
coalesce(nullif(trim(s), ''), 'unknown')
coalesce(x, 0)
coalesce(f, 0)
coalesce(b, false)
coalesce(a, array())
ifnull(m, 0.0)
nvl(ts, current_timestamp()) > ts
nvl(i, '0')
if(s IS NULL OR s = '', NULL, s)
if(b, 1, 0) + if(k > 1, 1.5, 0)
CASE WHEN i < 0 THEN 'neg' WHEN i = 0 THEN 'zero' ELSE 'pos' END
CASE WHEN m > 100 THEN m * 0.9 ELSE m END
CASE lower(t) WHEN 'x' THEN 1 WHEN 'o' THEN 2 ELSE 0 END
CASE WHEN b THEN d ELSE ts END
CASE WHEN x > 0 THEN x ELSE 'NaN' END
decode(k, 1, 'one', 2, 'two', 'many')
b AND NULL
b = (i > 0)
i IN (1, 2.5, '7')
upper(t) NOT IN ('X', 'O')
m BETWEEN 1 AND 2.5
s BETWEEN 'A' AND 'a'
ts BETWEEN '2024-01-01' AND '2024-12-31'
d = '2024-02-29 10:00:00'
x <=> NULL
m = '2.5'
year(d) * 100 + month(d)
concat(year(d), '-Q', quarter(d))
dayofweek(ts) IN (1, 7)
date_format(d, 'EEEE')
date_format(ts, 'hh:mm a')
date_format(ts, 'yyyy-MM-dd\'T\'HH:mm:ss\'Z\'')
date_format(ntz, 'dd.MM.yy H:m:s')
date_format(d, 'MMM yyyy')
date_format(d, 'F')
date_format(d, 'QQQQ')
to_date(substr(ds, 1, 10))
to_date(ds, 'MM/dd/yyyy')
to_date(ds, 'd/M/yyyy')
to_timestamp(ds, 'yyyy-MM-dd')
to_timestamp(concat(d, ' 08:00'), 'yyyy-MM-dd HH:mm')
to_timestamp(d)
to_timestamp(x)
to_date(from_unixtime(k * 86400))
CAST(from_unixtime(i / 1000) AS TIMESTAMP)
unix_timestamp(ts) - unix_timestamp(ntz)
(CAST(ts AS LONG) - CAST(CAST(d AS TIMESTAMP) AS LONG)) / 3600
to_unix_timestamp(ds, 'yyyy-MM-dd HH:mm:ss')
floor(datediff(DATE '2025-01-01', d) / 365.25)
floor(months_between(DATE '2025-01-01', d) / 12)
date_sub(d, dayofweek(d) - 1)
date_add(last_day(d), 1)
date_add(d, -30)
date_add(d, '1')
add_months(ts, -1)
trunc(d, 'QUARTER')
date_trunc('MONTH', ds)
CAST(date_trunc('DAY', ts) AS DATE)
next_day(ts, 'sunday')
make_date(year(d), 1, 1)
extract(MONTH FROM ts)
extract(WEEK FROM ds)
date_part('MINUTE', ts)
hour(from_utc_timestamp(ts, 'Asia/Kolkata'))
to_utc_timestamp(ts, 'Europe/London')
from_utc_timestamp(ds, 'Australia/Sydney')
from_utc_timestamp(ts, 'EST')
ts + INTERVAL 30 MINUTES
ts - INTERVAL '1' HOUR
d - INTERVAL '7' DAY
d + INTERVAL 1 YEAR 6 MONTHS
ts + make_interval(0, 1, 0, k)
d + k * INTERVAL '1' DAY
(ts - ntz) / 2
INTERVAL 1 DAY + INTERVAL 2 HOURS
timestampdiff(MINUTE, ntz, ts)
date_diff(d, DATE '2000-01-01')
get_json_object(js, '$.l[1]')
CAST(get_json_object(js, '$.a') AS DOUBLE)
from_json(js, 'a BIGINT, l ARRAY<STRING>').l
from_json(js, 'a BOOLEAN')
to_json(named_struct('id', id, 'tags', sa, 'at', d))
to_json(map('k', x))
array_contains(split(s, ','), 'b')
size(array_distinct(sa))
array_join(sort_array(array_distinct(sa)), ', ')
array_join(transform(a, v -> CAST(v AS STRING)), '|', 'null')
size(filter(sa, v -> v IS NOT NULL AND v <> ''))
aggregate(a, 0D, (acc, v) -> acc + v) / size(a)
exists(sa, v -> v LIKE 'a%')
array_insert(a, 1, 9)
array_position(sa, 'a') > 0
slice(sort_array(a, false), 1, 2)
concat(sa, array('end'))
a[size(a) - 1]
cardinality(a) = 0
map('a', 1, 'b', 2)[t]
element_at(map(1, 'one', 2, 'two'), k)
map_from_arrays(array('p', 'q'), array(i, k))
array_max(map_values(mp))
map_zip_with(mp, mp, (key, u, v) -> u + v)
struct(i, s).s
st.q || '!'
st = struct(1, 'a')
to_date(CAST(20240100 + id + 1 AS STRING), 'yyyyMMdd')
try_to_timestamp(ds, "yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX")
coalesce(try_to_timestamp(ds, 'yyyy-MM-dd'), try_to_timestamp(ds, 'dd/MM/yyyy'))
extract(YEAROFWEEK FROM d) * 100 + weekofyear(d)
from_unixtime(floor(unix_timestamp(ts) / 900) * 900, 'HH:mm')
regexp_replace(n, '^0+(?!$)', '')
regexp_replace(s, '.(?=.{4})', '*')
s LIKE 'a.b!%%' ESCAPE '!'
pow(1 + m / 100, k)
2 * 6371 * asin(sqrt(pow(sin(radians(m) / 2), 2)))
conv(substr(md5(s), 1, 15), 16, 10)
md5(to_json(struct(i, s, d)))
coalesce(d, ts, '1900-01-01')
(i, k) IN ((1, 2), (7, 3))
