-- Functions with a syntax of their own.
SELECT trim(BOTH 'x' FROM 'xax'), trim(LEADING FROM '  a '), position('é' IN 'aéb'),
       overlay('abcdef' PLACING 'é' FROM 2 FOR 3), substring('abcdef' FOR 2), substring('abcdef' FROM -1 FOR 4),
       normalize(U&'e\0301', NFC), U&'e\0301' IS NFC NORMALIZED, 'a%' LIKE 'a#%' ESCAPE '#', 'É' ILIKE 'é';
SELECT format('%s %L %I', VARIADIC ARRAY['a', NULL, 'order']), concat_ws('-', VARIADIC ARRAY[1, NULL, 3]);

-- Collations.
SELECT s FROM unnest(ARRAY['z', 'ä', 'A', 'a', 'B', '', NULL, 'ä', 'ab', 'a b']) s ORDER BY s COLLATE "de-x-icu";
SELECT s FROM unnest(ARRAY['z', 'ä', 'A', 'a', 'B', NULL]) s ORDER BY s COLLATE "sv-SE-x-icu" DESC;
SELECT s FROM unnest(ARRAY['z', 'ä', 'A', 'a', 'B']) s ORDER BY s COLLATE "C";
SELECT 'a' < 'B' COLLATE "und-x-icu", 'a' = 'A' COLLATE "en-x-icu", U&'e\0301' = 'é' COLLATE "en-x-icu";
SELECT 'a' COLLATE "xx-x-icu";

SELECT length(repeat('ab', 1000000)), md5(lpad('', 100000, 'é'));
SELECT repeat('ab', 1000000000);

-- The padding of char(n) has no part in comparing, though a tab sorts before it.
WITH words AS (SELECT unnest(ARRAY['', 'a', 'a ', E'a\t', 'éééééé', 'abcdefghijklmnop  ', NULL]) AS word)
SELECT a.word::char(5), b.word, a.word::char(20) < b.word::char(4), a.word::char(20) = b.word::bpchar,
       rank() OVER (ORDER BY a.word::char(20) DESC, b.word::char(2))
FROM words a, words b;

-- A letter is not held back for an accent that may follow, nor merged with one.
SELECT b, convert_from(b, 'WIN1258'), convert_from(b, 'WIN1255')
FROM unnest('{abc,"\\xe0e1","\\x61ec","\\xe1cc","",d}'::bytea[]) b;
