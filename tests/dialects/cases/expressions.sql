-- Literals
1
-2147483648
2147483648
12345678901234567890
0.05
-1.50
1e3
1L + 1Y + 1S
1.5F
1.50BD
'it''s' || 'a' 'b' || "c\"d"
'\d\u00e9\%\_\n\t\\\101\0' || r'\d'
'\ud83d\ude00'
X'4869'
DATE '2024-2-9'
TIMESTAMP '2024-02-29 01:02:03.5'
TIMESTAMP '2024-02-29 01:02:03+07:00'
TIMESTAMP_NTZ '2024-02-29 01:02'
-- Arithmetic
i + k
i - k
i * k
i / k
i % k
i div k
l div k
m div k
w div m
-i
-m
- -x
y + y
y + 1
y * 1000
l + i
l * 2
x + f
f + f
f * i
f / 2
f % 2
x / i
x % 2
x % k
i / 2
m + m
m - i
m * m
m * 1.1
m * 100
m / 3
m / 32
m / (k * 2048)
CAST(k AS DECIMAL(3, 0)) / 128
w / (k * 1024)
m / i
m / m
1 / m
l / m
m % 0.3
m % k
m + x
m * l
w + w
w + i
w - m
w * w
w * m
w * 2
w / m
w / w
w / 3
m / w
w % m
i * 1.5
i / 3.0
(m / 3) * (m / 7)
100.0 * i / l
0.1 + 0.2
2147483647 + 1
n + 1
n * 1.5
n / 2
-n
i + NULL
i & k
i | l
i ^ k
~i
i << k
i >> k
i >>> k
l << k
l >>> k
i | k & 3 ^ 1
1 + 2 || 'a'
k <> 0 AND i / k > 1
k = 0 OR i % k = 0
CASE WHEN k = 0 THEN 0 ELSE i / k END
CASE WHEN k <> 0 THEN round(x / k, 1) + round(x / k, 1) END
-- Comparisons
i = k
i <=> k
i <> l
i < x
x = x
x > 1e9
f = 0.1
f = 0
m = 2.5
m < i
w > l
w = m
s < t
s = t
n = 42
n > 1.2
d = ds
d < '2024-01-01'
ts > '2024-01-01'
ts >= d
ntz < ts
ds > DATE '2024-02-01'
b = 'true'
a = array(1, 2, 3)
a < array(3, 0)
st < named_struct('p', 1, 'q', 'a')
i IN (1, 7, NULL)
i NOT IN (1, 7)
s IN ('', 'Hello World')
n IN (42, 7)
d IN ('2024-02-29', '1970-01-01')
x IN (2.5, double('nan'))
(i, k) IN ((1, 2), (7, 3))
i BETWEEN 0 AND k + 10
x NOT BETWEEN -3 AND 3
d BETWEEN '2024-01-01' AND '2024-03-01'
i IS NULL
st IS NOT NULL
b IS TRUE
b IS NOT FALSE
b IS UNKNOWN
i IS DISTINCT FROM k
NOT b OR i > 0 AND k > 0
!b
-- Casts
CAST(n AS INT)
CAST(n AS BIGINT)
CAST(n AS TINYINT)
CAST(n AS DOUBLE)
try_cast('-' || n AS DECIMAL(5, 1))
try_cast('.' || n AS DECIMAL(5, 1))
try_cast('-.' || n AS DOUBLE)
try_cast('-nan' AS DOUBLE)
CAST('１٢.5' AS DECIMAL(3, 1))
CAST(-4.9E-324 AS STRING)
asinh(x * 1e290)
try_cast('+-1' AS DOUBLE)
try_cast('nan(1)' AS DOUBLE)
CAST(n AS FLOAT)
CAST(n AS DECIMAL(10, 2))
CAST(n AS DECIMAL)
CAST(n AS BOOLEAN)
try_cast(n AS INT)
try_cast(n || 'e-1' AS DECIMAL(2, 1))
try_cast(n || 'e-3' AS DECIMAL(3, 1))
try_cast(n || 'E2' AS DECIMAL(8, 0))
try_cast(ds || ' AM' AS TIMESTAMP)
try_cast(n || 'd' AS DOUBLE)
try_cast('+' || n AS DOUBLE)
try_cast(n || '.' AS DECIMAL(5, 1))
CAST(CAST(k AS STRING) AS BOOLEAN)
CAST(' Yes ' AS BOOLEAN)
CAST('-Infinity' AS DOUBLE)
CAST(ds AS DATE)
CAST(ds AS TIMESTAMP)
CAST(ds AS TIMESTAMP_NTZ)
try_cast(ds || 'Z' AS TIMESTAMP)
try_cast(ds || ' Asia/Jakarta' AS TIMESTAMP)
try_cast(ds || ' UTC' AS TIMESTAMP)
try_cast(ds || '-05' AS TIMESTAMP)
try_cast(ds || 'x' AS DATE)
try_cast(n AS DATE)
try_cast(n AS TIMESTAMP)
try_cast(s AS TIMESTAMP)
CAST(x AS INT)
CAST(x AS BIGINT)
CAST(x AS FLOAT)
CAST(x * 1e300 AS FLOAT)
CAST(x AS DECIMAL(10, 2))
CAST(x AS DECIMAL(38, 10))
CAST(f AS DECIMAL(20, 10))
CAST(f AS DOUBLE)
CAST(x AS STRING)
CAST(f AS STRING)
CAST(x * 1e-5 AS STRING)
CAST(x AS BOOLEAN)
CAST(m AS INT)
CAST(m AS SMALLINT)
CAST(m AS DECIMAL(9, 1))
CAST(m AS DOUBLE)
CAST(m AS FLOAT)
CAST(w AS DOUBLE)
CAST(w AS BIGINT)
CAST(w AS STRING)
CAST(m AS STRING)
CAST(try_cast(m AS DECIMAL(2, 2)) AS STRING)
CAST(l AS INT)
CAST(l AS DOUBLE)
CAST(l AS DECIMAL(12, 2))
CAST(CAST(l AS DOUBLE) AS BIGINT)
try_cast(l AS INT)
try_cast(x AS INT)
CAST(b AS INT)
CAST(b AS DECIMAL(3, 1))
CAST(b AS STRING)
CAST(d AS STRING)
CAST(d AS TIMESTAMP)
CAST(ts AS STRING)
CAST(ts AS DATE)
CAST(ts AS BIGINT)
CAST(ts AS DOUBLE)
CAST(ts AS TIMESTAMP_NTZ)
CAST(ntz AS STRING)
CAST(i AS TIMESTAMP)
CAST(m AS TIMESTAMP)
CAST(x AS TIMESTAMP)
CAST(s AS BINARY)
CAST(bin AS STRING)
CAST(a AS STRING)
CAST(mp AS STRING)
CAST(st AS STRING)
CAST(a AS ARRAY<STRING>)
CAST(mp AS MAP<STRING, DOUBLE>)
CAST(st AS STRUCT<u: BIGINT, v: STRING>)
CAST(s AS VARCHAR(3))
i::string
int(m)
string(x)
date(ts)
CAST(NULL AS DATE)
-- Conversion
to_date(ds)
to_date(ts)
to_date(ds, 'yyyy-MM-dd')
to_date(ds, 'dd/MM/yyyy')
try_to_date(ds, 'yyyy-M-d')
try_to_date(ds, 'yyyy')
to_date(date_format(d, 'dd-MMM-yy'), 'dd-MMM-yy')
to_date(date_format(d, 'yyyyMMdd'), 'yyyyMMdd')
to_date(upper(date_format(d, 'MMMM d, yyyy')), 'MMMM d, yyyy')
to_date(date_format(d, 'yyyy DDD'), 'yyyy DDD')
to_date(20240229, 'yyyyMMdd')
to_timestamp(ds)
to_timestamp(i)
to_timestamp(ds, 'yyyy-MM-dd HH:mm:ss')
try_to_timestamp(ds)
try_to_timestamp(ds, "yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX")
try_to_timestamp(ds, 'yyyy-MM-dd[ HH:mm:ss]')
to_timestamp(date_format(ts, 'M/d/yyyy h:mm a'), 'M/d/yyyy h:mm a')
to_timestamp(date_format(ts, 'HH:mm:ss.SSS'), 'HH:mm:ss.SSS')
to_timestamp_ntz(ds)
to_number(n, '999')
try_to_number(n, 'S999.99')
try_to_number(format_number(m, 2), '99,999.99')
try_to_number(n, '00')
-- Text
upper(s)
lower(s)
lower(upper(s))
upper('ŉǰΐﬁᾳᾀµÿ')
initcap(s)
trim(s)
ltrim(s)
rtrim(s)
trim(BOTH t FROM s)
trim(LEADING 'Ha' FROM s)
trim(TRAILING FROM s)
trim('Hd', s)
btrim(s, 'Hd')
ltrim('H ', s)
lpad(s, 8, t)
lpad(s, k)
rpad(s, k, 'xy')
lpad(i, 5, '0')
substring(s, 2)
substring(s, k)
substring(s, k, 3)
substring(s, 2, k)
substring(s, -20, 15)
substring(s, 0, 2)
substring(s, i, k)
substring(s FROM 2 FOR 3)
substr(s, -3, 2)
left(s, k)
right(s, k)
length(s)
length(bin)
length(x)
octet_length(s)
bit_length(bin)
concat(s, t)
concat(s, i, x, d, ts, b, m)
concat(a, array(k))
concat(bin, bin)
s || '-' || t
concat_ws(t, s, n, i)
concat_ws('-', sa, s)
concat_ws('-', sa)
concat_ws('-', a)
reverse(s)
reverse('a\r\nb')
reverse(a)
locate(t, s)
locate(t, s, k)
position(t IN s)
instr(s, t)
overlay(s PLACING t FROM 2)
overlay(s PLACING t FROM k FOR 2)
replace(s, t, '_')
replace(s, 'l')
translate(s, 'lo😀l', '01')
repeat(t, k)
space(k)
contains(s, t)
startswith(s, t)
endswith(s, t)
ascii(s)
chr(i)
split_part(s, t, k)
split_part(s, ',', -1)
substring_index(s, t, k)
substring_index(s, ',', -2)
find_in_set(t, s)
elt(k, s, t)
format_string('%s|%5s|%-6s|%s %%', s, t, i, x)
format_string('%d %05d %,d %+d %x', i, k, l, k, i)
format_string('%.2f %10.1f %,.3f %f', x, x, x, f)
format_string('%2$s %1$s', b, m)
format_number(x, 2)
format_number(m, 1)
format_number(l, 0)
format_number(i, 2)
format_number(f, 2)
format_number(w, k)
levenshtein(s, t)
soundex(s)
mask(s)
mask(s, 'U', 'l', NULL, '*')
base64(s)
base64(bin)
unbase64(base64(bin))
unbase64(s)
url_encode(s)
url_decode(s)
url_decode(url_encode(s))
try_url_decode(s)
hex(s)
hex(i)
hex(bin)
unhex(n)
bin(i)
conv(n, 10, 16)
conv(n, 16, -10)
conv(i, 10, 2)
encode(s, 'UTF-8')
decode(bin, 'utf-8')
typeof(m * i)
format_number(m, '0.0#')
format_number(x, '#,##0.##')
to_char(m, '99,999.9')
to_char(m, '000.999')
to_char(k, '9,999')
to_char(i, '00,000')
to_char(m, '99.99')
encode(s, 'UTF-16')
encode(t, 'ISO-8859-1')
decode(encode(s, 'UTF-16LE'), 'UTF-16LE')
decode(bin, 'ISO-8859-1')
decode(i, NULL, 'none', 0, 'zero')
to_binary(n)
luhn_check(string(i))
parse_url(s, 'PATH')
try_parse_url(s || ':' || t, 'PROTOCOL')
try_parse_url(ds, 'FILE')
try_parse_url('http://u:p@' || t || '.org:80/a?b=1&c#d', 'HOST')
try_parse_url('http://' || n, 'HOST')
try_parse_url('http://' || n || '@h/', 'USERINFO')
try_parse_url('http://h/p?a=1&b=' || t || '#r', 'QUERY', 'b')
try_parse_url('http://h/p?' || n || '#' || t, 'QUERY')
try_parse_url('mailto:' || n || '#' || t, 'REF')
try_parse_url('mailto:' || n, 'PATH')
array_insert(a, k, 9)
assert_true(b)
-- Hashes and ciphers
md5(s)
md5(bin)
sha1(s)
sha2(s, 256)
sha2(s, 512)
sha2(s, k)
crc32(s)
hash(s)
hash(i, l, x, f, m, w, b, d, ts, bin, y)
hash(a, st, sa)
xxhash64(s, i, l, x, m, d)
aes_encrypt(s, '0123456789abcdef', 'ECB')
aes_encrypt(s, '0123456789abcdef', 'CBC', 'DEFAULT', 'fedcba9876543210')
aes_encrypt(s, '0123456789abcdef01234567', 'GCM', 'NONE', '0123456789ab', 'extra')
aes_encrypt(s, 'short', 'ECB')
aes_decrypt(aes_encrypt(s, '0123456789abcdef'), '0123456789abcdef')
aes_decrypt(aes_encrypt(s, '0123456789abcdef'), '0123456789abcdeX')
try_aes_decrypt(bin, '0123456789abcdef')
try_aes_decrypt(bin, 'short')
try_aes_decrypt(bin, '0123456789abcdef', 'CBC')
-- Patterns
s LIKE 'H%'
s LIKE '%\_%'
s LIKE '%\\\\%'
s LIKE '_____'
s LIKE '%!%%' ESCAPE '!'
s NOT LIKE concat('%', t, '%')
'a' LIKE s
s ILIKE 'hello%'
s LIKE ANY ('H%', '%c')
s NOT LIKE ALL ('H%', '%c')
like(s, '%e%')
s RLIKE '^[a-z]+$'
s RLIKE 'e$'
s RLIKE '^.{5}$'
s RLIKE '\\s'
s RLIKE '(?i)^HELLO|STRASSE'
s RLIKE '\\bcd|\\bpad\\b'
s RLIKE '^(?=.*\\d)(?!.*,).+'
s RLIKE '\\p{Lu}\\p{Ll}'
s RLIKE '[^\\x00-\\x7F]'
s RLIKE '[\\w.+-]+%'
s RLIKE '(l)\\1'
s NOT RLIKE t
regexp_like(s, '\\Q.b%\\E')
regexp_extract(s, '([a-z]+)(\\d+)', 2)
regexp_extract(s, '(\\w+)$')
regexp_extract(s, '\\w+', 0)
regexp_extract(s, '\\w+')
regexp_extract(s, '(?<=a)(.)')
regexp_extract_all(s, '([a-z])(\\d)?', 2)
regexp_extract_all(n, '\\d*', 0)
regexp_replace(s, '(\\w)(\\w)', '$2$1')
regexp_replace(s, '\\s+', ' ')
regexp_replace(s, '[^\\p{L}\\d]', '')
regexp_replace(s, '[\\p{Punct}\\S]', '\\$')
regexp_replace(s, 'l', '\\\\')
regexp_replace(s, '^\\s+|\\s+$', '')
regexp_replace(n, '0*', '-')
regexp_replace(n, '^0*', '')
regexp_replace(s, '(?<x>l+)', '[$\{x}]')
regexp_replace(s, '.(?=.{2})', '*')
regexp_replace(s, 'l', 'L', 4)
regexp_count(s, '[a-z]+')
regexp_substr(s, '\\d+')
regexp_instr(s, 'e')
split(s, ',')
split(s, '')
split(s, '\\.')
split(s, '[ ,]+')
split(s, '\\s')
split(s, ',', 2)
split(n, '|')
split(s, '\\s*')
split(s, '\\b')
regexp_replace(s, '', '-')
regexp_replace(s, '\\s*', '')
regexp_extract_all(s, '\\d*', 0)
s ILIKE '%İ%'
s ILIKE '%οδος'
split(n, '.')
split(s, '(?=[A-Z])')
split(s, ' ')[0]
-- Conditions
coalesce(i, l, 0)
coalesce(m, 0)
coalesce(m, x)
coalesce(n, 0)
coalesce(d, ts)
coalesce(d, '2000-01-01')
coalesce(k, i / 0)
nvl(s, 'none')
nvl2(i, m, 0)
nullif(i, 0)
nullif(s, '')
nullif(x, double('nan'))
nullifzero(m)
zeroifnull(m)
nanvl(x, 0)
nanvl(f, f)
isnan(x)
isnull(a)
equal_null(i, k)
if(b, i, m)
if(i > 0, 'pos', NULL)
CASE k WHEN 1 THEN 'one' WHEN 2 THEN 'two' END
CASE WHEN b THEN y WHEN i > 0 THEN 1.5 ELSE l END
CASE WHEN b THEN a ELSE array() END
greatest(i, k, 0)
greatest(x, f)
least(m, i)
least(s, t)
greatest(d, DATE '2000-01-01')
-- Numbers
abs(i)
abs(m)
abs(x)
abs(n)
negative(y)
sign(x)
sign(m)
round(x)
round(x, 2)
round(x, -2)
round(x / 3, 10)
round(x * 1e6, 2)
round(f, 2)
round(m)
round(m, 1)
round(m, 5)
round(m, -1)
round(w, 17)
round(i, -1)
round(y, -1)
round(l, 2)
bround(x)
bround(x, 2)
bround(m)
bround(m, 1)
bround(i, -1)
ceil(x)
ceil(m)
ceil(i)
ceil(f)
floor(x)
floor(m)
floor(l)
floor(w)
floor(m, 1)
ceil(m, -1)
ceil(x, 2)
floor(i, -1)
rint(x)
sqrt(x)
cbrt(x)
exp(x)
expm1(x)
ln(x)
log(x)
log(2, x)
log(k, i)
log10(x)
log2(i)
log1p(x)
sin(x)
cos(x)
tan(x)
cot(x)
sec(x)
csc(x)
asin(x)
acos(x)
atan(x)
sinh(x)
cosh(x)
tanh(x)
asinh(x)
acosh(x)
atanh(x)
degrees(x)
radians(x)
power(x, k)
pow(k, x)
atan2(x, f)
hypot(x, f)
factorial(i)
width_bucket(x, 0, 10, 4)
width_bucket(i, 100, 0, k)
pmod(i, k)
pmod(x, 2)
pmod(m, 2)
mod(l, k)
try_add(i, k)
try_subtract(l, k)
try_multiply(w, w)
try_divide(i, k)
try_divide(m, k)
try_mod(i, k)
shiftleft(y, k)
shiftright(l, k)
bit_count(i)
bit_get(i, k)
rand() BETWEEN 0 AND 1
-- Dates
year(d)
year(ds)
quarter(ts)
month(ntz)
day(d)
dayofweek(d)
weekday(d)
dayofyear(d)
weekofyear(d)
dayname(d)
monthname(ts)
hour(ts)
hour(ds)
hour(d)
minute(ntz)
second(ts)
extract(SECOND FROM ts)
extract(YEAR FROM d)
extract(DOW FROM d)
extract(DAYOFWEEK_ISO FROM ts)
extract(YEAROFWEEK FROM d)
extract(HOUR FROM d)
extract(DAY FROM ts - ntz)
extract(HOUR FROM ts - ntz)
extract(SECOND FROM ts - ntz)
date_part('week', ts)
date_add(d, k)
date_add(ts, 1)
date_add(ds, 1)
date_sub(d, k)
datediff(d, ts)
datediff(ds, '2024-01-01')
add_months(d, k)
months_between(d, DATE '2024-02-29')
months_between(ts, d)
months_between(ts, ntz, false)
last_day(d)
next_day(d, 'TU')
next_day(d, t)
trunc(d, 'MM')
trunc(d, 'week')
trunc(ts, 'YEAR')
trunc(d, 'day')
trunc(d, t)
date_trunc('HOUR', ts)
date_trunc('week', d)
date_trunc('millisecond', ts)
date_trunc('quarter', ntz)
make_date(2023, k, 29)
make_timestamp(2024, 2, 29, k, 30, 59.5)
try_make_timestamp(2024, k, 30, 1, 2, 60)
make_timestamp_ntz(2024, 1, 1, 0, 0, k)
unix_date(d)
date_from_unix_date(k)
date_format(ts, 'yyyy-MM-dd HH:mm:ss.SSS')
date_format(ts, "EEEE, MMMM d yy 'at' h:mm a, ''Q''Q 'o''clock' 100%")
date_format(d, 'E MMM D DD DDD QQQ y')
date_format(ts, "yyyy-MM-dd'T'HH:mm:ssXXX Z z k K S SSSSSSSSS")
date_format(ds, 'yyyyMM')
unix_timestamp(ts)
unix_timestamp(d)
unix_timestamp(ds)
unix_timestamp(ds, 'yyyy-MM-dd')
from_unixtime(i)
from_unixtime(i * 1000L)
CAST(DATE '9999-12-31' + k AS STRING)
CAST(DATE '0001-01-01' - k * 200 AS STRING)
CAST(timestamp_seconds(i * 1000L) AS STRING)
from_unixtime(i, 'dd/MM/yy')
unix_seconds(ts)
unix_millis(ts)
unix_micros(ts)
timestamp_seconds(i)
timestamp_seconds(m)
timestamp_millis(i)
timestamp_micros(i)
from_utc_timestamp(ts, 'America/New_York')
from_utc_timestamp(ts, '+05:30')
from_utc_timestamp(ts, 'GMT-8')
from_utc_timestamp(ts, 'PST')
from_utc_timestamp(ts, 'UTC')
to_utc_timestamp(ts, 'America/New_York')
to_utc_timestamp(d, 'Asia/Jakarta')
to_utc_timestamp(ts, if(b, 'Europe/Paris', '-03:00'))
convert_timezone('Europe/Paris', 'Asia/Tokyo', ntz)
timestampadd(MONTH, k, ts)
timestampadd(HOUR, k, d)
dateadd(DAY, k, ntz)
timestampdiff(MONTH, ts, ntz)
timestampdiff(YEAR, d, ts)
timestampdiff(HOUR, ts, d)
datediff(WEEK, ts, d)
d + 1
d - k
k + d
d - DATE '2024-01-01'
CAST(d - DATE '2024-01-01' AS INT)
CAST(d - DATE '2024-01-01' AS STRING)
ts - ntz
ts - d
CAST(ts - ntz AS BIGINT)
CAST(ts - ntz AS STRING)
ts - ntz > INTERVAL 30 DAYS
d + INTERVAL 1 DAY
d - INTERVAL 1 MONTH
d + INTERVAL '1' YEAR
d + INTERVAL 2 WEEKS
d + INTERVAL 36 HOURS
d + INTERVAL '1-2' YEAR TO MONTH
ts + INTERVAL 1 MONTH
ts - INTERVAL 1 DAY 2 HOURS
ts - INTERVAL '90 minutes'
ts + INTERVAL '-1 02:03:04.5' DAY TO SECOND
ntz + INTERVAL 1 DAY * k
ts + k * INTERVAL 1 MONTH
d + INTERVAL 1 MONTH - INTERVAL 1 DAY
ts + make_dt_interval(k, 1, 2, 3.5)
d + make_ym_interval(1, k)
ds + INTERVAL 1 DAY
s = 'active' AND ts > DATE_SUB(CURRENT_DATE, 30)
ds > DATE_SUB(CURRENT_DATE, 30)
datediff(current_date(), d) > 0 AND current_timestamp > ts
d + make_interval(0, 0, 0, 0, k * 12)
from_utc_timestamp(ts, '+25:00')
try_to_timestamp('2024-02-29t10:00', "yyyy-MM-dd'T'HH:mm")
-- JSON
to_json(struct(w, -w / 1000000 AS small))
from_json('{"d":"nope","t":1700000000}', 'd DATE, t TIMESTAMP')
get_json_object(js, '$.a')
get_json_object(js, '$.b')
get_json_object(js, '$.b.c')
get_json_object(js, '$.l')
get_json_object(js, '$.l[0]')
get_json_object(js, '$.l[2].k')
get_json_object(js, '$.l[*]')
get_json_object(js, '$.l[*].k')
get_json_object(js, '$[1]')
get_json_object(js, "$['a']")
get_json_object(js, '$')
get_json_object(js, 'a')
get_json_object(to_json(struct(array(s) AS v)), '$.v')
json_array_length(js)
json_object_keys(js)
from_json(js, 'a INT, b STRUCT<c: STRING>')
from_json(js, 'a STRING, l ARRAY<STRING>')
from_json(js, 'struct<a:double>').a
from_json(js, 'a DECIMAL(10, 1), l ARRAY<INT>')
from_json(js, 'array<int>')
from_json(js, 'map<string,string>')
to_json(st)
to_json(a)
to_json(mp)
to_json(struct(s, x, m, b, d, ts, ntz, bin, sa))
-- Collections
a[0]
a[k]
mp['a']
mp[t]
mp.b
st.p
st['q']
array(st, st).p
array(i, m)
array()
size(a)
size(mp)
array_contains(a, 1)
array_contains(a, k)
array_contains(sa, t)
array_position(a, k)
element_at(a, k)
element_at(a, -1)
element_at(mp, 'b')
try_element_at(a, k)
get(a, k)
sort_array(a)
sort_array(sa, false)
sort_array(array(st, named_struct('p', 1, 'q', 'a')))
array_sort(a)
array_max(a)
array_min(sa)
array_max(array(x, f))
array_join(sa, '-')
array_join(sa, t, '?')
array_join(a, ',')
array_distinct(a)
array_compact(a)
array_remove(a, k)
array_append(a, k)
array_prepend(sa, t)
array_union(a, array(k, 3))
array_intersect(a, array(k, 3, NULL))
array_except(a, array(k))
arrays_overlap(a, array(k, 3))
arrays_zip(a, sa)
slice(a, k, 2)
slice(a, 2, k)
flatten(array(a, array(k)))
array_repeat(s, k)
sequence(1, k)
sequence(1, k, 0)
format_string('%05.1f %s', x, w)
hex(d)
sequence(0, k, 2)
sequence(d, d + 2)
sequence(d, add_months(d, 3), INTERVAL 1 MONTH)
transform(a, v -> v + k)
transform(a, (v, j) -> j * 10)
transform(sa, v -> upper(v) || length(trim(v)))
transform(a, v -> transform(a, u -> u > v))
transform(array(st), v -> v.p)
filter(a, v -> v > 1)
filter(a, (v, j) -> j % 2 = 0)
exists(a, v -> v > 2)
forall(a, v -> v > 0)
aggregate(a, 0, (total, v) -> total + v)
aggregate(a, 0L, (total, v) -> total + coalesce(v, 0), total -> total / 2)
aggregate(sa, '', (total, v) -> concat(total, v))
zip_with(a, sa, (u, v) -> concat(u, v))
map_filter(mp, (key, v) -> v > 0)
transform_keys(mp, (key, v) -> upper(key))
transform_values(mp, (key, v) -> v + k)
map_keys(mp)
map_values(mp)
map_entries(mp)
map_contains_key(mp, t)
map(string(id), i, 'x', m)
map_from_arrays(array_distinct(array_compact(sa)), array_distinct(array_compact(sa)))
map_from_entries(array(st))
map_concat(mp, map('z', 5))
str_to_map(s, ',', 'l')
named_struct('u', i, 'v', a)
struct(i, s AS name, k + 1, st.p)

-- Where a quick path ends and the general one begins.
initcap(concat(s, ' ', t))
initcap('éCOLE ÿves µm ıi ſa ĳs ŉa İx ßa ёЖ ǆa ÀÉ ×y ªb  x ')
initcap('éCOLE ÿves µm ıi ſa ĳs ёЖ ÀÉ ×y ªb ĸ ŀ  x ')
lower(concat(s, 'Σ'))
substring_index(s, ',', 1)
substring_index(concat(s, 'aaa'), 'aa', -1)
substring_index(concat(s, 'aaa'), 'aa', -2)
substring_index(concat('aaa', s), 'aa', 1)
array_join(sa, t)
array_join(sa, '')
concat_ws(t, sa, s)
CAST(CAST(b AS STRING) AS BOOLEAN)
CAST(CAST(ts AS STRING) AS TIMESTAMP)
try_cast(concat('000', id % 2, '-01-05 07:05:00') AS TIMESTAMP)
try_cast(concat(substr(ds, 1, 10), ' 10:00:00 Mars/Base') AS TIMESTAMP_NTZ)
try_cast(concat(substr(ds, 1, 10), ' 10:00:00 CET') AS TIMESTAMP)
get_json_object(concat('{"a":1,"b":', elt(id % 6 + 1, 'NaN', 'nAn', '-inf', 'inF', '[1, ]', '"NaN"'), '}'), '$.a')
CAST(m AS DECIMAL(38,2)) / 128
CAST(m AS DECIMAL(38,2)) / m
CAST(l AS DECIMAL(38,0)) / k
try_divide(CAST(l AS DECIMAL(38,2)) * 1000000, CAST(m AS DECIMAL(38,2)))
try_divide(w, w + 1)
try_divide(w, m)
try_divide(w, 3)
try_divide(CAST(m AS DECIMAL(28,8)), CAST(m + 1 AS DECIMAL(28,8)))
try_divide(CAST(m AS DECIMAL(38,10)), i)

-- Java looks behind by UTF-16 units, and Spark counts delimiters that overlap.
regexp_replace(s, '(?<=.{2}).', 'x')
regexp_replace(s, '(?<!.{2}).', 'x')
regexp_replace(concat(s, '😀ab'), '(?<=..).(?=[()]?)', 'x')
regexp_replace(concat('😀', s), '(?<=(.){3})(?:.|\\))', '*')
regexp_replace(s, '(?i)(?<=[^a]\\S|zz)\\b.', '*')
regexp_replace(s, '(?<=😀.).', '*')
substring_index(concat(s, ':::x::::'), '::', k)
substring_index(concat(s, t, t, t), concat(t, t), k)
substring_index(concat(s, 'ababa'), 'aba', 2)
substring_index(s, ', ', -1)

-- Others.
current_timezone() || s
try_make_timestamp_ntz(2024, k, i, 0, 0, m)
ilike(s, concat('%', t, '%'))
isnotnull(x)
if(i > 10, raise_error(s), i)
positive(m)
pi() * x
shiftrightunsigned(l, k)
is_valid_utf8(bin)
localtimestamp() > ntz
length(uuid()) + i
isnan(randn() + x)
rand() + i >= i
array(i, k)[1]
map('a', 1, 'x', 2)[t]
from_unixtime(l)
from_unixtime(l / 1000, 'yyyy-MM-dd')
regexp_replace(s, '\\p{InCombiningDiacriticalMarks}', '')
~ l
regexp_replace(s || 'ж\u0301\u0301a \u0301b 1\u0301\u0301\u0301\u0301 ', '\\b', '|')
regexp_replace(s || ' é\u0301x', '\\Bx', '|')
mask(s || '𝐀𝐚𝟎')
cast(f * 3e10F AS string)
cast(float(470926.125 + k) AS string)
cast(float(279347584) * float(k) AS string)
cast(float(1.4e-45 * k) AS string)
cast(5e-324 * k AS string)
timestamp_seconds(x)
cast(float(pow(2, 87 + k)) AS string)
to_date(from_utc_timestamp(cast('10:00:00 +14:00' AS TIMESTAMP), '+14:00')) = to_date(from_utc_timestamp(current_timestamp(), '+14:00'))
to_date(from_utc_timestamp(cast('10:00:00 -12:00' AS TIMESTAMP), '-12:00')) = to_date(from_utc_timestamp(current_timestamp(), '-12:00'))
to_date(from_utc_timestamp(cast('10:00:00 Pacific/Kiritimati' AS TIMESTAMP), 'Pacific/Kiritimati')) = to_date(from_utc_timestamp(current_timestamp(), 'Pacific/Kiritimati'))
to_date(from_utc_timestamp(cast('10:00:00 Etc/GMT+12' AS TIMESTAMP), 'Etc/GMT+12')) = to_date(from_utc_timestamp(current_timestamp(), 'Etc/GMT+12'))
