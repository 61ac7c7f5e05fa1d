-- The longest match wins, unless the first quantifier is lazy.
SELECT substring('abcd' FROM 'a|ab|abc'), substring('abab' FROM 'a?(?:ab)*'),
       regexp_match('abc01234xyz', '(.*?)(\d+)(.*)'), regexp_match('abc01234xyz', '(?:(.*?)(\d+)(.*)){1,1}'),
       regexp_match('XY1234Z', 'Y*?([0-9]{1,3})'), regexp_match('weeknights', '(week|wee)(night|knights)');
SELECT regexp_replace('one two three', 'o|one|t|two', '<\&>', 'g'), regexp_replace('abc', 'b*', 'X', 'g'),
       regexp_replace('héé', '', '-', 'g'), regexp_split_to_array('a  b', '\s*'), regexp_count('aaa', 'a*');
SELECT regexp_match('abcd', '(a|ab)(c|bcd)(d*)'), regexp_match('aXbXc', '^(.*){1,1}?X(.*)$');

-- Escapes and anchors that PCRE2 reads otherwise.
SELECT 'a b' ~ 'a\b', E'a\b' ~ 'a\b', 'a\' ~ 'a\B', 'é b' ~ '\yé\y', 'ab' ~ 'a\Yb', 'a b' ~ '[[:<:]]b[[:>:]]',
       E'a\n' ~ 'a$', E'a\n' ~ 'a\Z', 'A' ~ '\101', 'A' ~ '\x41', E'\t' ~ '\cI', 'a{' ~ 'a{', 'a{,2}' ~ '^a{,2}$';
SELECT f, regexp_count(E'ab\ncd\n', '^.', 1, f), regexp_count(E'ab\ncd\n', '$', 1, f),
       regexp_count(E'ab\ncd\n', '[^a]', 1, f), regexp_count(E'ab\ncd\n', 'b.c', 1, f)
FROM unnest(ARRAY['s', 'n', 'm', 'p', 'w']) f;
SELECT 'ab' ~ '(?x) a  b  # comment', 'ab' ~ 'a(?#c)b', 'a+' ~ '(?q)a+', 'aa' ~ '(?b)^\(a\)\1$', 'a|b' ~ '(?b)^a|b$',
       'aa' ~ '(?b)a\{2\}', '*a' ~ '(?b)^*a', 'd' ~ '(?e)\d', '-' ~ '[a-]', '^' ~ '[]^]', '_' ~ '[\W_]', 'a' ~ '[[.a.]]';
SELECT 'a' ~ '(a\1)';
SELECT 'a' ~ 'a)';
SELECT 'a' ~ '^*';
SELECT 'a' ~ 'a++';
SELECT 'a' ~ '(?P<n>a)';
SELECT 'a' ~ '(*UCP)a';
SELECT 'a' ~ '[a-c-e]';
SELECT 'a' ~ 'a{256}';

-- refused
SELECT 'ab' ~ '(?<=a+)b';

-- Backtracking gives up on these, and the automaton answers.
SELECT repeat('a', 40) || 'cb' ~ '^(a+)+b', substring(repeat('a', 40) || 'cab' FROM '(?:a+)+b');
-- Deeper than the stack of PCRE2's machine code.
SELECT count(*) FROM generate_series(1, 20) n WHERE repeat('ab', 20000 + n) ~ '^(a|b)*$';

SELECT s, s SIMILAR TO '%(b|d)%', s NOT SIMILAR TO '_b#_' ESCAPE '#', s SIMILAR TO '[[:alpha:]_]+',
       substring(s SIMILAR '%#"b_#"%' ESCAPE '#')
FROM unnest(ARRAY['abc', 'ab_', 'a%', 'xbybz', '']) s;

SELECT n, m FROM generate_series(1, 3) n, regexp_matches(repeat('a1 ', n), '(\w)(\d)(x)?', 'g') m;
SELECT count(*), max(f) FROM regexp_split_to_table(repeat('a, b ,', 3000), '\s*,\s*') f;
SELECT count(*) FROM generate_series(1, 100) n WHERE n::text ~ ('^' || n % 7);
SELECT jsonb_path_query_array('["abc", "A\nb", "a.c", 1]', p::jsonpath)
FROM unnest(ARRAY['$[*] ? (@ like_regex "^a.")', '$[*] ? (@ like_regex "^a." flag "is")',
                  '$[*] ? (@ like_regex "^b" flag "m")', '$[*] ? (@ like_regex "a.c" flag "q")']) p;

-- Letter case is that of the pattern's own characters, and goes no further.
SELECT v, v ~* 'k' AS k, v ~* '[j-l]' AS range, v ~* '[^s]' AS other, v ~* U&'\212A' AS kelvin,
       v ~* '[à-é]' AS accent, v ~* 'ς' AS sigma, (v || upper(v)) ~* '^([a-é])\1$' AS twice
FROM unnest(ARRAY['k', 'K', U&'\212A', 'S', 'ſ', 'É', 'ä', 'σ', 'Σ', 'ς']) v;

-- A .* is not tried again from later places, unless something repeats it or refers back.
SELECT p, s ~ p AS found, md5(substring(s FROM p)) AS part, regexp_count(s, p) AS matches
FROM unnest(ARRAY[repeat('ab 12 ', 200), repeat('ab 12 ', 200) || 'x', 'x' || repeat('é1a', 300)]) s,
     unnest(ARRAY['a.*[xyz]', 'b(.+?)2', '(?:ab 12 ab|b).*(?<=b )1', 'a.*q|1.*x', '(?:a.*?b){3}',
                  '\d+.*a.*x', '([a1]).*\1 x', 'a(?=.*x)b']) p;
SELECT repeat('a b ', 250000) ~ 'a.*[xyz]', repeat('ab ', 300000) || 'end 7' ~ '^.*?end [0-9]*7';
SELECT s ~ 'a.*b.*[xy]', s SIMILAR TO '%a%b%(x|y)%', substring(s FROM 'a(.*)b.*[xy]'), s ~ '[a-é ]+[XY]',
       length(regexp_replace(repeat(' ', 200000) || s, '\s+$', ''))
FROM repeat('ab cé ', 50000) s;

-- With flag n, a gap that fails in one line may still match in another.
SELECT p, s ~ p, md5(regexp_replace(s, p, '<\&>', 'g'))
FROM concat(repeat(E'ab cé ab\n', 40), E'a b x\n\nb a y\n', repeat('ab ', 99)) s,
  unnest(ARRAY['(?n)a.*b.*[xy]', '(?n).*y', '(?n)a.*?b.*x', '(?n)b.*\n.*a.+y', '(?n)^.*$', '(?p)a.*z']) p;
SELECT s ~ '(?n)a.*b.*[xy]', s ~ '(?n).*[xy]' FROM repeat('ab cé ', 50000) s;

-- The shortest match ends long before the greedy pieces would.
SELECT p, regexp_match(s, p), md5(regexp_replace(s, p, '<\&>'))
FROM unnest(ARRAY[repeat('ab', 200), repeat('bca', 150) || ' x' || repeat('ba', 200)]) s,
  unnest(ARRAY['b+?c*(.+[ab]+?.*?)?.*', 'b+?c*(.+[ab]+?.*?)?.*(?=a)', 'b+?(.*a.*b.*)?.*\y',
    'b+?(.+a.+b.+a)?.*x', '^.??(.*a)?(.*b)?(.*c)?.*(?!c)']) p;
-- A later group takes nothing from the pieces before it, and pieces without groups settle as one.
SELECT p, s, regexp_match(s, p)
FROM unnest(ARRAY['aabbab', 'abab a', 'aabab b', 'abcac', 'baaac', 'abaababcabaa a']) s,
  unnest(ARRAY['a*(.*?)(b+)?\w+', '.*(?:.*a)??(?=a)(.*)', '(a+).*?(a.*b)?b(.*?)', 'a*(?:ab)?(.*c)?',
    '(a+).*?(?:a|ab)(a+)', '.*?(?:a|ab)(.*c)?\yb?', 'a*(a|ab)(.*)']) p;
-- One letter serves both a lookahead and what follows it.
SELECT p, 'cbacb' ~ p, regexp_match('cbacb', p) FROM unnest(ARRAY['(?=a)b?a', '((?=a).*)a(.*)']) p;
