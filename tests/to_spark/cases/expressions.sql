-- Arithmetic
i + k
i - 1
i * k
l * 2
y + y
-i
i / k
x / 0
x / f
f / 2
m / 3
i // k
l // k
m // 2
i % k
x % k
m % 2
f % 2
(l::HUGEINT * 4) // 3
m + 1
m * m
m * i
m * 0.075
m - x
l + m
w > m
f + 1
f * m
i & k
xor(i, k) | 1
abs(i)
abs(m)
sign(x)
sign(m)
round(x)
round(x, 2)
round(x, -2)
round(x / 1e9, 2)::VARCHAR
ceil(x / 10)::VARCHAR
log(k, x)
round(f, 2)
round(m)
round(m, 1)
round(m, -1)
round(w, 3)
round(i, -1)
floor(x)
ceil(x)
ceil(m)
floor(m)
floor(i)
trunc(x)
trunc(m)
sqrt(x)
cbrt(x)
exp(x)
ln(x)
log(x)
log2(x)
log(2, x)
pow(x, k)
k ** 2
sin(x) + cos(x)
atan2(x, k)
degrees(x)
pi() * k
isnan(x)
isinf(x)
isfinite(f)
greatest(i, k, 3)
least(x, m)
-- Logic
i = k
x > 1
x = x
s < t
i IS DISTINCT FROM k
i IS NOT DISTINCT FROM k
i BETWEEN 0 AND 10
(i + 0) NOT BETWEEN k AND 10
i IN (1, 7, NULL)
s NOT IN ('', 'x')
b AND i > 0 OR NOT b
b IS TRUE
b IS NOT FALSE
CASE k WHEN 1 THEN 'one' WHEN 2 THEN 'two' END
CASE WHEN i > 0 THEN m ELSE i END
if(b, x, 1)
coalesce(i, m, 0)
ifnull(s, 'none')
nullif(k, 0)
d > '2024-1-5'
ts >= '2024-01-01'
ntz < DATE '2024-01-01'
d = ntz
-- Casts
x::INTEGER
x::BIGINT
l::DOUBLE::BIGINT
f::INTEGER
m::INTEGER
w::BIGINT
TRY_CAST(x AS INTEGER)
TRY_CAST(l AS SMALLINT)
x::DECIMAL(12, 2)
TRY_CAST(x AS DECIMAL(5, 3))
x::DECIMAL(38, 10)
f::DECIMAL(18, 2)
m::DECIMAL(9, 1)
i::DECIMAL(5, 1)
w::DOUBLE
m::FLOAT
x::FLOAT
(x * 1e30)::FLOAT
i::BOOLEAN
x::BOOLEAN
b::INTEGER
b::DOUBLE
b::VARCHAR
i::VARCHAR
m::VARCHAR
w::VARCHAR
TRY_CAST(m AS DECIMAL(2, 2))::VARCHAR
x::VARCHAR
(x * 1e6)::VARCHAR
(x / 1000)::VARCHAR
(l * 1e0)::VARCHAR
(k * 1e23)::VARCHAR
d::VARCHAR
ntz::VARCHAR
ts::VARCHAR
ts::DATE
ts::TIMESTAMP
d::TIMESTAMP
ntz::TIMESTAMPTZ
n::INTEGER
TRY_CAST(n AS INTEGER)
TRY_CAST(n AS BIGINT)
n::DOUBLE
TRY_CAST(n AS DOUBLE)
TRY_CAST(n AS DECIMAL(6, 0))
TRY_CAST(n AS BOOLEAN)
TRY_CAST(['T', 'no', ' true', '1', 'Y', 'on'][id] AS BOOLEAN)
TRY_CAST(['1.', '.5', '-2.5', '1d', '-inf', '1e', '1 2', '0b11', '1e-1', '-0x1', '1__0'][id] AS INTEGER)
TRY_CAST(['1.', '.5', '-2.5', '1d', '-inf', '1e', '1 2', '-nan', '1e999', 'Infinity', '+1'][id] AS DOUBLE)
TRY_CAST(nullif(ds, '2024-01-05 24:00:00') AS DATE)
nullif(ds, '2024-01-05 24:00:00')::TIMESTAMP
TRY_CAST(nullif(ds, '2024-01-05 24:00:00') AS TIMESTAMPTZ)
TRY_CAST(['24-12-31', '2024/1/2 3:04Z', '2024-12-31  10:00:00+0730', '2024-12-31 23:00:00.5-07:00', '2024-12-31T10:00:00+01', '2024-13-01', 'soon'][id] AS TIMESTAMPTZ)
a::BIGINT[]
'2.5'::INTEGER + i
1.005::DOUBLE::DECIMAL(5, 2)
CASE WHEN id = 1 THEN 'x'::INTEGER END
-- Text
s || t
s || i
concat(s, t, i, x)
concat_ws('-', s, t, k)
concat_ws(t, s, 'z')
length(s)
strlen(s)
lower(s)
upper(s)
upper(t || 'ᾳﬁ')
trim(s)
ltrim(s)
rtrim(s)
trim(s, 'aH ')
ltrim(s, t)
substr(s, 2, 3)
substr(s, k)
substr(s, k, 3)
substr(s, -3, k)
substr(s, 4, k)
substr(s, -10, 6)
s[2:4]
s[k:]
s[:k]
s[-3:-2]
s[k]
left(s, 3)
left(s, k)
right(s, k)
lpad(s, 8, '*-')
rpad(s, k, t)
repeat(t, k)
replace(s, t, '_')
translate(s, 'lo😀', 'L')
reverse(s)
contains(s, t)
starts_with(s, t)
ends_with(s, t)
strpos(s, t)
position('o' IN s)
split_part(s, ',', 2)
split_part(s, t, k)
string_split(s, '.')
string_split(s, t)
s LIKE '%o%'
s NOT LIKE 'a_b%'
s LIKE '%\e'
s LIKE '%' || t
s LIKE '%$%c$_%' ESCAPE '$'
s ILIKE 'hello%'
s NOT ILIKE '%οδοσ'
ascii(s)
unicode(s)
chr(id * 5000 + 65)
md5(s)
sha256(s)
hex(s)
printf('%s is %05d%% %d', t, k, l)
format('{} {{of}} {:03d}', s, i)
'${x}\' || s
-- Regular expressions
regexp_matches(s, '^[a-z]+$')
regexp_matches(s, 'HELLO|É', 'i')
regexp_matches(s, '\bpad\b|\be')
regexp_matches(s, '[[:digit:]]{3}|[&^]')
s SIMILAR TO 'a.*'
s ~ 'line.'
regexp_extract(s, '\d+')
regexp_extract(s, '([a-z]+)(\d+)?', 2)
regexp_extract_all(s, '\w+')
regexp_replace(s, '[aeiou]', '$')
regexp_replace(s, '(\w)(\w)', '\2\11', 'g')
regexp_replace(s, '(l+)', '<\0\1>')
regexp_replace(s, '\s+', ' ', 'g')
regexp_replace(s, '$', '!')
regexp_split_to_array(s, '[, ]+')
-- Dates and times
year(d) * 100 + month(ts)
quarter(d) + day(ntz)
dayofweek(d)
isodow(ts)
dayofyear(d)
week(d)
isoyear(d)
yearweek(d)
decade(d) + century(d)
hour(ts) * 60 + minute(ts)
hour(d)
extract(second FROM ts)
extract(millisecond FROM ts)
extract(microsecond FROM ntz)
extract(epoch FROM ts)
date_part('dow', d)
dayname(d) || monthname(ts)
last_day(ts)
epoch(d)
epoch_ms(ts)
epoch_ms(ntz)
epoch_us(ntz)
epoch_ms(i::BIGINT)
to_timestamp(i / 8)
make_date(2024, k, 30)
make_timestamp(2024, 2, id, id, 5, id / 8)
time_bucket(INTERVAL 15 MINUTE, ts)
time_bucket(INTERVAL 1 WEEK, d)
time_bucket(INTERVAL 5 HOUR, ntz)
date_trunc('month', d)
date_trunc('week', ts)
date_trunc('quarter', ntz)
date_trunc('hour', ts)
date_trunc('second', ntz)
date_diff('day', d, DATE '2024-03-01')
date_diff('day', ts, ntz)
date_diff('week', d, ntz)
date_diff('week', ts, ntz)
date_diff('month', d, ntz)
date_diff('quarter', ntz, d)
date_diff('year', ts, d)
date_diff('hour', ts::TIMESTAMP, ntz)
date_diff('minute', ts, ntz)
date_diff('second', ts::TIMESTAMP, ntz)
date_diff('millisecond', ntz, d)
date_sub('hour', ts, ntz)
date_sub('day', ts::TIMESTAMP, ntz)
d + k
d - 1
d - DATE '2024-01-01'
d + INTERVAL 1 MONTH
d - INTERVAL 1 YEAR
d + INTERVAL '1 month 2 days 03:00:00.5'
ts - INTERVAL 90 MINUTE
ntz + INTERVAL (k) DAY
ntz + k * INTERVAL 1 HOUR
ntz + to_seconds(k / 4)
date_add(d, INTERVAL 2 WEEK)
epoch(ts::TIMESTAMP - ntz)
epoch(ts - ntz)
extract(day FROM ts::TIMESTAMP - ntz)
strftime(d, '%Y-%m-%d')
strftime(ts, '%d/%m/%y %H:%M:%S.%f')
strftime(ntz, '%a %A %b %B %-d %I%p %j')
strftime(d, 'Week %V of %G, %U %W %w %u 100%%')
strftime(d, '%Y%m%dT%m%b')
strptime(ds, '%Y-%m-%d')
try_strptime(ds, '%d/%m/%Y')
try_strptime(ds, '%Y-%m-%d %H:%M:%S')
try_strptime(ds, '%Y')
strptime(strftime(ts, '%d %b %y %I:%M %p'), '%d %b %y %I:%M %p')
strptime(strftime(ts, '%B %-d, %Y %S.%g'), '%B %-d, %Y %S.%f')
-- Lists, structs and maps
a[1]
a[k]
a[-1]
a[2:3]
a[k:]
a[:k]
len(a)
[i, k, 1]
list_contains(a, 3)
list_contains(sa, t)
3 IN a
list_has_any(a, [k, 3])
list_position(a, k)
list_position(sa, NULL)
list_sum(a)
list_max(sa)
list_count(a)
array_to_string(a, '-')
list_sort(sa)
a || [k]
list_concat(a, [k])
list_append(a, k)
list_transform(a, lambda v: v // 2 + k)
list_filter(a, lambda v: v > k)
range(k)
generate_series(1, k)
generate_series(k, 0, -2)
st.p
st['q']
{'u': i, 'V_w': s}
mp['a']
map_keys(mp)
