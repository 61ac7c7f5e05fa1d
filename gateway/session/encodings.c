/* gateway/session/encodings.c: names the encodings that a client may speak. */
#include "gateway/session/encodings.h"

#include <ctype.h>

#include "core/base.h"

const struct encoding encodings[] = {
	{ "UTF8", NULL, "unicode" },
	{ "SQL_ASCII" },
	{ "LATIN1", "ISO-8859-1", "iso88591" },
	{ "LATIN2", "ISO-8859-2", "iso88592" },
	{ "LATIN3", "ISO-8859-3", "iso88593" },
	{ "LATIN4", "ISO-8859-4", "iso88594" },
	{ "LATIN5", "ISO-8859-9", "iso88599" },
	{ "LATIN6", "ISO-8859-10", "iso885910" },
	{ "LATIN7", "ISO-8859-13", "iso885913" },
	{ "LATIN8", "ISO-8859-14", "iso885914" },
	{ "LATIN9", "ISO-8859-15", "iso885915" },
	{ "LATIN10", "ISO-8859-16", "iso885916" },
	{ "ISO_8859_5", "ISO-8859-5" },
	{ "ISO_8859_6", "ISO-8859-6" },
	{ "ISO_8859_7", "ISO-8859-7" },
	{ "ISO_8859_8", "ISO-8859-8" },
	{ "WIN866", "CP866", "windows866" },
	{ "WIN874", "CP874", "windows874" },
	{ "WIN1250", "CP1250", "windows1250" },
	{ "WIN1251", "CP1251", "windows1251" },
	{ "WIN1252", "CP1252", "windows1252" },
	{ "WIN1253", "CP1253", "windows1253" },
	{ "WIN1254", "CP1254", "windows1254" },
	{ "WIN1256", "CP1256", "windows1256" },
	{ "WIN1257", "CP1257", "windows1257" },
	{ "KOI8R", "KOI8-R", "koi8" },
	{ "KOI8U", "KOI8-U" },
	{ "EUC_CN", "EUC-CN" },
	{ "EUC_JP", "EUC-JP-MS" },
	{ "EUC_KR", "EUC-KR" },
	{ "SJIS", "CP932", "shiftjis" },
	{ "GBK", "GBK", "win936" },
	{ "GB18030", "GB18030" },
	{ "BIG5", "BIG5", "win950" },
	{ "UHC", "UHC", "win949" },
};

static bool same_letters(const char *a, const char *b)
{
	for (;; a++, b++) {
		while (*a && !isalnum((unsigned char)*a))
			a++;
		while (*b && !isalnum((unsigned char)*b))
			b++;
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return *a == *b;
	}
}

int encoding_find(const char *name)
{
	for (int i = 0; i < (int)ARRAY_SIZE(encodings); i++)
		if (same_letters(name, encodings[i].name) ||
		    (encodings[i].alias && same_letters(name, encodings[i].alias)))
			return i;
	return -1;
}
